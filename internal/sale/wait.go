package sale

import (
	"context"
	"reflect"
	"slices"
	"time"

	"seckill/internal/retry"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

const (
	// QuietFor is how long a store must stay the same for its writes to count as over.
	QuietFor = 5 * time.Second
	// leastQuiet is that time in a hurry, for a store that was never seen to pause for longer.
	leastQuiet = 250 * time.Millisecond

	firstLook   = 20 * time.Millisecond
	slowestLook = 500 * time.Millisecond
)

// mendable is the rules whose violations a late write could put right.
var mendable = []scenarios.Rule{scenarios.LostGrants, scenarios.PhantomGrants, scenarios.BrokenInvariants}

// lateness is what earlier sales showed of a store's late writes.
type lateness struct {
	waited       bool          // one sale has had the whole wait
	longestPause time.Duration // between two changes
	// queueFellShort is true if the audit came to rest below what the queued claims should have taken.
	queueFellShort bool
	// inVain is the rules that were still violated after such a wait. Waiting for them again would change no verdict.
	inVain []scenarios.Rule
}

// hurriedQuiet is enough for a store that has had the whole wait once.
func (l lateness) hurriedQuiet() time.Duration { return max(2*l.longestPause, leastQuiet) }

// awaitLateWrites reads the store again and again, if it disagrees with the replies or if claims were queued.
// It stops when the two agree, or when the store has been quiet for long enough.
func (o *Owner) awaitLateWrites(ctx context.Context, read func() error) error {
	if !o.Session.MayWriteLate {
		return nil
	}
	reread := func() (changed bool, err error) {
		audit, inspected := o.Log.Audit, o.Log.Inspected
		err = read()
		return !reflect.DeepEqual(audit, o.Log.Audit) || !reflect.DeepEqual(inspected, o.Log.Inspected), err
	}
	ending, err := o.watchStore(ctx, watch{firstLook, o.Run.Timeout, o.quietNeeded, reread})
	switch ending {
	case storeCameToRest:
		o.noteWholeWait()
	case storeKeptChanging:
		o.Log.Failure = o.Run.Names.Sprintf("the audit was still changing after %v; raise {timeout}", o.Run.Timeout)
		o.distrustStore(o.Log.Failure)
	case watchInterrupted:
		o.distrustStore("the run was interrupted while the audit was waiting for late writes")
	case watchEnded:
	}
	return err
}

// watch is how to wait for a store to come to rest.
type watch struct {
	firstPause  time.Duration
	limit       time.Duration // on how long it may go on changing
	quietNeeded func() time.Duration
	reread      func() (changed bool, err error)
}

// watchEnding is why a store is no longer read.
type watchEnding int

const (
	watchEnded watchEnding = iota // no quiet is needed any more, or the store could not be read
	storeCameToRest
	storeKeptChanging
	watchInterrupted
)

// watchStore rereads the store, ever less often, until it has not changed for as long as is needed.
func (o *Owner) watchStore(ctx context.Context, w watch) (watchEnding, error) {
	began := time.Now()
	lastChange := began
	for pause := w.firstPause; ; pause = min(2*pause, slowestLook) {
		quiet := w.quietNeeded()
		switch {
		case quiet == 0:
			return watchEnded, nil
		case lastChange.Sub(began) > w.limit:
			return storeKeptChanging, nil
		case time.Since(lastChange) >= quiet:
			return storeCameToRest, nil
		}

		if err := retry.Sleep(ctx, min(pause, quiet-time.Since(lastChange))); err != nil {
			return watchInterrupted, load.ErrInterrupted
		}
		changed, err := w.reread()
		if err != nil {
			return watchEnded, err
		}
		if changed {
			o.lateness.longestPause = max(o.lateness.longestPause, time.Since(lastChange))
			lastChange = time.Now()
		}
	}
}

// quietNeeded is how long the store must not change before its latest reading counts.
func (o *Owner) quietNeeded() time.Duration {
	whole := min(QuietFor, o.Run.Timeout)
	isQueued := o.Log.Checker.Outcomes()[scenarios.Queued] > 0 && o.Log.Audit != nil
	switch {
	case len(o.disagreements()) > 0:
		return whole
	case !isQueued:
		return 0
	case o.Hurried && o.lateness.waited:
		return min(o.lateness.hurriedQuiet(), whole)
	}
	return whole
}

// disagreements is the violated rules that are worth a wait.
func (o *Owner) disagreements() []scenarios.Rule {
	if o.Log.Audit == nil && o.Log.Inspected == nil {
		return nil
	}
	violations := o.Log.Case().Found.Violations
	return slices.DeleteFunc(slices.Clone(mendable), func(rule scenarios.Rule) bool {
		isLeftOver := o.Log.Confirming && rule == scenarios.PhantomGrants // by a reset that keeps earlier coupons
		return violations[rule].Count == 0 || slices.Contains(o.lateness.inVain, rule) || isLeftOver
	})
}

func (o *Owner) noteWholeWait() {
	o.lateness.waited = true
	for _, rule := range o.disagreements() {
		// A hunt ends at a sale that breaks. If it goes on, this one was excused, and the next may not be.
		if o.Run.Hunt == 0 || slices.Contains(o.Run.Allow, rule) {
			o.lateness.inVain = append(o.lateness.inVain, rule)
		}
	}
}

// distrustStore is for a store that never came to rest. Its last reading still proves
// whatever was granted too often, but nothing that a later write could put right.
func (o *Owner) distrustStore(cause string) {
	rules := append([]scenarios.Rule{scenarios.Undersells, scenarios.FalseRefusals}, mendable...)
	o.Log.Disturbance = target.Disturbance{Cause: cause, Rules: rules}
}
