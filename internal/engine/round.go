package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"seckill/internal/check"
	"seckill/internal/history"
	"seckill/internal/results"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/traffic/load"
	"seckill/internal/traffic/plan"
	"seckill/scenarios"
)

// round is one sale of a run or a hunt, with its history and its live view.
type round struct {
	*runner
	owner  *sale.Owner
	log    *sale.Log
	number int // counted from 0

	history *history.Writer // nil unless one is wanted

	// A hunt keeps each sale's claims, in case it breaks, and spreads the first of some.
	keeps  bool
	kept   []results.Sent
	spread time.Duration

	// The live view reads the log's tally from when the sending begins until it has ended.
	watched      sync.Mutex
	sendingSince time.Time // zero before that
	finalClaims  *int64    // nil until it has ended
}

func (r *round) seed() int64 { return r.suite.Seed + int64(r.number) }

// hold has the owner hold the sale. Its history stays open for endHistory.
func (r *round) hold(ctx context.Context) {
	var sender sale.Sender = fromWorkers{r}
	if r.fleet == nil {
		sender = r.fromHere()
	}
	stop := r.Console.Panel(newView(r).lines)
	err := r.owner.Hold(ctx, r.log, recorded{sender, r})
	if bad, ok := errors.AsType[spec.BadInput](err); ok && r.number == 0 {
		r.badInput = bad
	}

	stop()
	r.owner.End(ctx)
}

// endHistory leaves one of no claims for a sale that never began, so that a check of the folder learns of the failure too.
func (r *round) endHistory() {
	if r.log.Unbegun {
		_ = r.beginHistory() // there is a graver failure to report
	}
	if r.history != nil {
		r.log.NoteFailure(r.history.End(r.log))
	}
}

// fromHere returns the sale.Sender of a round without workers.
func (r *round) fromHere() *burst {
	b := newBurst(r.owner, r.seed(), plan.Share{})
	b.Spread = r.spread
	b.Plan.Follows, b.Plan.Hurried = r.number > 0 || r.log.Confirming, r.owner.Hurried && !r.log.Confirming
	b.Pause = func(ctx context.Context) (load.Resume, error) {
		return load.Resume{Standing: r.owner.Standing(ctx)}, nil
	}
	b.Record = func(claim *load.Ended, err error) {
		r.record(claim.Cancels, claim.Record)
		r.watched.Lock()
		r.log.Add(claim, err)
		r.watched.Unlock()
		if r.keeps {
			r.kept = append(r.kept, results.Sent{Ended: *claim, Err: err})
		}
	}
	return b
}

// recorded is a sale.Sender whose claims go to a round's history and live view.
type recorded struct {
	sale.Sender
	round *round
}

func (s recorded) Send(ctx context.Context) error {
	r := s.round
	if err := r.beginHistory(); err != nil {
		return sale.Grave{Err: err}
	}
	r.owner.StartConsumer()
	r.beginView()
	err := s.Sender.Send(ctx)
	r.freezeView()
	return err
}

func (r *round) beginHistory() (err error) {
	if r.suite.History != "" {
		r.history, err = history.Begin(r.suite.History, r.log.Facts, r.number+1)
	}
	return err
}

func (r *round) record(cancels []check.Cancel, claims ...scenarios.Record) {
	if r.history == nil {
		return
	}
	for _, claim := range claims {
		r.history.Add(claim)
	}
	for _, click := range cancels {
		r.history.AddCancel(click)
	}
}
