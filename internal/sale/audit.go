package sale

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"seckill/internal/redact"
	"seckill/internal/retry"
	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// audit enters in the log what the store holds once it is quiet, or why there is nothing to read.
func (o *Owner) audit(ctx context.Context) error {
	if o.Run.Settle > 0 {
		if err := retry.Sleep(ctx, o.Run.Settle); err != nil { // an early audit would take grants on their way for lost
			return load.ErrInterrupted
		}
	}
	// The audit follows an interruption, but a user's command is ended by one.
	auditing := ctx
	if o.Session.Server != nil || ctx.Err() != nil {
		auditing = context.WithoutCancel(ctx)
	}
	if err := o.serverAnswers(auditing); err != nil { // a dead server then costs a moment, and not a time-out
		return fmt.Errorf("there is no audit: %w", err)
	}

	read := func() error {
		auditFailed := o.readAudit(auditing)
		return cmp.Or(auditFailed, o.readInvariants(ctx))
	}
	err := o.drainConsumer(auditing)
	if err == nil {
		err = read()
	}
	if err == nil {
		err = o.awaitLateWrites(ctx, read)
	}
	if err == nil {
		err = cmp.Or(o.refuseBlankAudit(), o.refuseCountdown())
	}
	switch {
	case err == nil:
		return nil
	case auditing.Err() != nil || errors.Is(err, load.ErrInterrupted):
		return load.ErrInterrupted
	}
	_ = o.serverAnswers(auditing) // so that the target learns whether it is gone
	return failed("audit", err)
}

func (o *Owner) readAudit(ctx context.Context) error {
	audit, err := o.Session.Audit(ctx)
	o.auditIsBlank = errors.Is(err, target.ErrBlank)
	if o.auditIsBlank || errors.Is(err, target.ErrLoneNumber) && !o.mayListOneHolder() {
		err = nil
	}
	if err == nil {
		err = o.Run.CheckItems(audit)
	}
	overBeforehand := o.Job.Unprepared && o.Log.Checker.Outcomes()[scenarios.Granted] == 0
	o.Log.setAudit(nil)
	switch {
	case err == nil, overBeforehand && errors.Is(err, target.ErrStrangers):
		o.Log.setAudit(&audit)
	case errors.Is(err, target.ErrNoAudit):
		o.Log.Unaudited = err.Error()
	default:
		return err
	}
	return nil
}

// mayListOneHolder is false once the audit has shown itself to be a count, or if the replies tell of several holders.
func (o *Owner) mayListOneHolder() bool {
	var units int64
	for _, taken := range o.Log.Checker.Taken() {
		units += taken.Likely
	}
	return o.countBefore == nil && units <= 1
}

// refuseBlankAudit lets an audit that printed nothing stand only where the replies agree with it.
func (o *Owner) refuseBlankAudit() error {
	if !o.auditIsBlank {
		return nil
	}
	for _, taken := range o.Log.Checker.Taken() {
		if taken.Likely > 0 {
			o.Log.setAudit(nil)
			return target.ErrBlank
		}
	}
	return nil
}

var errCountdown = errors.New("it printed the whole stock before the sale and less afterwards, so it seems to count what is left; " +
	"subtract that from $SECKILL_STOCK")

// refuseCountdown keeps a count of what is left from passing for lost grants.
func (o *Owner) refuseCountdown() error {
	audit, stock := o.Log.Audit, o.Run.Rules(o.Job).Stock
	fell := o.countBefore != nil && *o.countBefore == stock && audit != nil && audit.Issued < stock
	if !fell || o.Log.findings().Violations[scenarios.LostGrants].Count == 0 {
		return nil
	}
	o.Log.setAudit(nil)
	return errCountdown
}

// tryAudit runs the user's command before the first sale, so that one which cannot be read costs no stock.
// A store may have nothing to show yet, so only unreadable output is an error.
func (o *Owner) tryAudit(ctx context.Context) error {
	if o.auditTried || o.Log.Confirming || !o.Session.AuditIsCommand {
		return nil
	}
	o.auditTried = true
	audit, err := o.Session.Audit(ctx)
	if err == nil && audit.Holders == nil {
		o.countBefore = &audit.Issued
	}
	if _, isUnreadable := errors.AsType[target.Unreadable](err); isUnreadable {
		return spec.Bad("audit", fmt.Errorf("tried before the sale, %w", err))
	}
	return nil
}

// AuditSettlesClaims reports whether the user's audit can be expected to tell what became of an unknown claim.
func (o *Owner) AuditSettlesClaims() bool {
	rules := o.Run.Rules(o.Job)
	needsHolders := rules.HasLimit() || len(rules.Items) > 1
	return o.Session.AuditIsCommand && !rules.Unique && (!needsHolders || o.countBefore == nil)
}

func (o *Owner) readInvariants(ctx context.Context) error {
	if !o.Run.Invariants {
		return nil
	}
	found, err := o.Session.Inspect(ctx)
	o.Log.Inspected = nil
	if err == nil || found.Lines > 0 {
		o.Log.Inspected = &target.Inspection{Lines: found.Lines, First: redact.Excerpt(found.First)}
	}
	if ctx.Err() != nil {
		return load.ErrInterrupted
	}
	return err
}

// serverAnswers asks the server that the audit is read from, if there is one.
func (o *Owner) serverAnswers(ctx context.Context) error {
	if o.Session.Server == nil {
		return nil
	}
	return o.Session.Server.Answers(ctx)
}
