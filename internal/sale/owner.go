// Package sale owns a sale's life: set up, log in, send, wait until the store is quiet, audit, close.
// The commands differ only in their Sender.
package sale

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"
	"time"

	"seckill/internal/intercept/fault"
	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/target/consumer"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Sender is one way to send a sale's claims: in a burst, from workers, one at a time, or in a chosen ordering.
type Sender interface {
	// Users is who must log in, once the sale is set up.
	Users() iter.Seq[string]
	// Prepare does what else comes before the clock starts.
	Prepare(context.Context) error
	// Send enters the claims in the owner's log, and returns when they have ended.
	Send(context.Context) error
}

// Owner holds one job's sales, one after another.
type Owner struct {
	Target *target.Target
	Run    *spec.Run
	Job    spec.Job

	// Trace, unless it is nil, is shown each request and its reply.
	Trace func(target.Exchange)
	// Hurried is true if the sales are so many that only the first can wait long for a queue.
	Hurried bool

	// These are of the sale that is being held.
	Session  *target.Session
	Log      *Log
	LoggedIn atomic.Int64
	Faults   *fault.Injector // a sender sets it, if it has faults or retries

	consumer *consumer.Consumer
	lateness lateness

	auditTried   bool
	countBefore  *int64 // what that trial printed, if it was a count
	auditIsBlank bool   // in its latest reading
}

// Hold takes a sale from its set-up to its audit, and fills in its log. It returns the gravest thing that
// went wrong, which is in the log too. End must follow, unless the same sale is to be reset and held again.
func (o *Owner) Hold(ctx context.Context, log *Log, sender Sender) error {
	admin := context.WithoutCancel(ctx) // the audit and the clean-up outlast an interruption

	var disturbance func(context.Context) target.Disturbance
	err := o.setUp(ctx, log)
	if err == nil {
		err = o.tryAudit(ctx)
	}
	if err == nil {
		disturbance = o.Session.Watch(ctx)
		err = o.GetReady(ctx, sender) // after the set-up, which may restart a user's service
	}
	if ctx.Err() != nil {
		err = load.ErrInterrupted
	}
	if err != nil {
		o.abandon(admin, err)
		return err
	}

	log.Started = time.Now().UTC()
	err = o.sell(ctx, sender)
	log.NoteFailure(err)
	log.Disturbance = disturbance(admin).Or(log.Disturbance)
	log.finish(o.Session.Mask)
	return err
}

// Join opens the session of a sale that somebody else has set up, as a worker does. Leave must follow.
func (o *Owner) Join(ctx context.Context, log *Log) error {
	o.Log = log
	session, err := o.Target.Join(ctx, o.Job, o.Run.Sale(o.Job, log.Sale))
	if err != nil {
		return err
	}
	o.Session = session
	if o.Trace != nil {
		session.Trace(o.Trace)
	}
	return nil
}

func (o *Owner) setUp(ctx context.Context, log *Log) (err error) {
	if o.Session != nil {
		o.Log = log
		return failed("set-up", o.Session.Reset(ctx))
	}
	if err := o.Join(ctx, log); err != nil {
		return err
	}
	return failed("set-up", o.Session.Setup(ctx))
}

// failed returns nil for nil.
func failed(stage string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the %s failed: %w", stage, err)
}

// GetReady does what comes between the set-up and the first claim.
func (o *Owner) GetReady(ctx context.Context, sender Sender) error {
	if err := o.logIn(ctx, sender.Users()); err != nil {
		return err
	}
	if err := o.Session.Warm(ctx); err != nil {
		return err
	}
	return sender.Prepare(ctx)
}

// Approach sends the steps that come before a claim, if there are any.
func (o *Owner) Approach(ctx context.Context, c scenarios.Claim) load.Approach {
	if before := o.Session.Journey.Before; before != nil {
		return before(ctx, c)
	}
	return load.Approach{Claim: o.Session.Claim}
}

// abandon ends a sale that never began.
func (o *Owner) abandon(ctx context.Context, cause error) {
	o.Log.Unbegun = true
	o.Log.NoteFailure(cause)
	if o.Session != nil && !o.Log.Interrupted {
		_ = o.serverAnswers(ctx) // so that the target learns whether it is gone
	}
}

// sell sends the claims and reads the audit.
func (o *Owner) sell(ctx context.Context, sender Sender) error {
	sendingFailed := sender.Send(ctx)
	o.Log.Checker.Seal()
	o.Log.Meter.Mask(o.Session.Mask)
	o.Log.Checker.Mask(o.Session.Mask)
	if o.Session.Server != nil && errors.Is(sendingFailed, load.ErrNoAnswers) {
		o.Session.Server.GiveUp(sendingFailed)
	}

	restartFailed := o.Faults.Stop()
	auditFailed := o.audit(ctx)
	o.stopConsumer()
	o.Log.addInjected(o.Faults.Tally())
	if _, isGrave := errors.AsType[Grave](sendingFailed); isGrave {
		return cmp.Or(restartFailed, sendingFailed)
	}
	return cmp.Or(restartFailed, auditFailed, sendingFailed)
}

// Grave marks a sender's error that is reported even if the audit fails too, since it may be the cause of that.
type Grave struct{ Err error }

func (g Grave) Error() string { return g.Err.Error() }

func (g Grave) Unwrap() error { return g.Err }

// Leave closes the session. The sale's data stays.
func (o *Owner) Leave() {
	if o.Session != nil {
		o.Session.Close()
	}
	o.Session, o.Faults = nil, nil
}

// End closes the session and removes the sale's data, even after an interruption.
func (o *Owner) End(ctx context.Context) {
	session := o.Session
	o.Leave()
	if session != nil {
		session.Remove(context.WithoutCancel(ctx))
	}
}
