package sale

import (
	"context"
	"errors"
	"maps"
	"time"

	"seckill/internal/check"
	"seckill/internal/target"
	"seckill/internal/traffic/plan"
	"seckill/scenarios"
)

// Standing says how the sale stands between two waves. Where the replies of the user's own code
// leave that open, it asks the audit, and gives a queue the time to be worked off.
func (o *Owner) Standing(ctx context.Context) plan.Standing {
	outcomes, taken := o.Log.Checker.Outcomes(), o.Log.Checker.Taken()
	standing := plan.Standing{Taken: map[string]int64{}, Shed: outcomes[scenarios.Shed]}
	isOpen := false
	for item, t := range taken {
		standing.Taken[item] = t.Likely
		isOpen = isOpen || t.Surely < t.AtMost
	}
	if !isOpen || !o.Job.Own {
		return standing
	}

	audited := o.auditedUnits(ctx, taken)
	if outcomes[scenarios.Queued] > 0 {
		audited = o.awaitQueue(ctx, taken, audited)
	}
	maps.Copy(standing.Taken, audited)
	return standing
}

// auditedUnits is the audit's count of each item, within what the replies allow. It is nil if there is no such count.
func (o *Owner) auditedUnits(ctx context.Context, taken map[string]check.Taken) map[string]int64 {
	audit, err := o.Session.Audit(ctx) // the one after the sale says what is wrong with it
	isRead := err == nil || errors.Is(err, target.ErrBlank) || errors.Is(err, target.ErrLoneNumber)
	if !isRead || audit.Items == nil && audit.Issued > 0 && len(taken) > 1 {
		return nil
	}
	units := map[string]int64{}
	for item, t := range taken {
		issued := audit.Issued
		if item != "" && audit.Items != nil {
			issued = audit.Items[item].Issued
		}
		units[item] = min(max(issued, t.Surely), t.AtMost)
	}
	return units
}

// awaitQueue reads the audit until it shows all that a correct service grants, or has come to rest.
// It returns nil if the audit does not follow the queue.
func (o *Owner) awaitQueue(ctx context.Context, taken map[string]check.Taken, audited map[string]int64) map[string]int64 {
	isShort := func() bool {
		for item, t := range taken {
			if audited[item] < t.Likely {
				return true
			}
		}
		return false
	}
	needed := func() time.Duration {
		if audited == nil || !isShort() {
			return 0
		}
		return o.queuePatience()
	}
	reread := func() (changed bool, err error) {
		earlier := audited
		audited = o.auditedUnits(ctx, taken)
		return !maps.Equal(earlier, audited), nil
	}
	if _, err := o.watchStore(ctx, watch{firstLook / 4, o.Run.Timeout + o.Run.Settle, needed, reread}); err != nil {
		return nil
	}
	o.lateness.queueFellShort = o.lateness.queueFellShort || isShort()

	showsNothing := true
	for item, t := range taken {
		showsNothing = showsNothing && audited[item] <= t.Surely
	}
	if showsNothing && o.lateness.queueFellShort {
		o.Log.QueueLagged = true
		return nil
	}
	return audited
}

// queuePatience is short once the whole wait has been spent in vain.
func (o *Owner) queuePatience() time.Duration {
	whole := max(min(QuietFor, o.Run.Timeout), o.Run.Settle)
	if o.lateness.queueFellShort {
		return min(o.lateness.hurriedQuiet(), whole)
	}
	return whole
}
