// Package load sends a plan's claims through the pool and times them.
package load

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"seckill/internal/plan"
	"seckill/internal/pool"
	"seckill/scenarios"
)

const (
	// grace is how long claims in flight may take once the run is interrupted.
	grace = 5 * time.Second

	// longest keeps a burst and its audit within the life of the sale's keys,
	// whose expiry would look like a violation.
	longest = scenarios.SaleTTL - 2*time.Hour
)

var (
	// ErrInterrupted is why a burst stopped whose context was cancelled.
	ErrInterrupted = errors.New("interrupted")

	errTooLong = fmt.Errorf("a sale may last at most %v; lower --claims", longest)
	errNotSent = errors.New("not sent")
)

// Burst is one sale's load: exactly the plan's claims, Concurrency at a time.
type Burst struct {
	Plan        plan.Plan
	Concurrency int
	Timeout     time.Duration // per claim

	Claim Func

	// Record takes each claim as it ends, one call at a time.
	Record func(Ended, error)

	// Cut ends the claims that ignore their context. It is called only when the
	// burst abandons those in flight.
	Cut func()

	// Ping asks whether the server is there, once errors suggest that it is not.
	Ping func(context.Context) error
}

// Stats is what only the burst as a whole can tell.
type Stats struct {
	Elapsed      time.Duration // from the release to the end of the last claim
	PeakInFlight int

	// Stopped says why claims were left unsent or abandoned, or is nil.
	Stopped error
}

// Run sends the claims. Cancelling ctx stops the sending; claims in flight then
// have a grace period to end, and are recorded like the others.
func (b Burst) Run(ctx context.Context) Stats {
	flying, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)
	defer context.AfterFunc(flying, b.Cut)()

	sending, stopSending := context.WithTimeout(flying, longest)
	defer stopSending()
	defer context.AfterFunc(ctx, func() {
		stopSending()
		select {
		case <-time.After(grace):
			abandon(ErrInterrupted)
		case <-flying.Done():
		}
	})()

	s := &sender{
		claim:     b.Claim,
		gate:      newGate(min(int64(b.Concurrency), b.Plan.Claims)),
		deadlines: deadlines{parent: flying, timeout: b.Timeout},
	}
	dog := watchdog{ping: b.Ping, bite: abandon}
	defer dog.rest()

	var stats Stats
	var ended int64
	for result := range pool.Run(sending, b.Concurrency, b.Plan.All(), s.send) {
		record, err := result.Value, result.Err
		if errors.Is(err, errNotSent) {
			continue
		}
		if errors.Is(err, pool.ErrAborted) { // its start is lost, so assume the earliest
			record.Record = scenarios.Record{Claim: result.Task, End: time.Since(s.gate.opened), Outcome: scenarios.Unknown}
		}
		ended++
		stats.Elapsed = max(stats.Elapsed, record.End)
		dog.observe(record.End, err)
		b.Record(record, err)
	}

	stats.PeakInFlight = int(s.peak.Load())
	switch {
	case flying.Err() != nil:
		stats.Stopped = context.Cause(flying)
	case ended == b.Plan.Claims:
	case ctx.Err() != nil:
		stats.Stopped = ErrInterrupted
	default:
		stats.Stopped = errTooLong
	}
	return stats
}

// sender is what the clients of one burst share.
type sender struct {
	claim          Func
	gate           *gate
	deadlines      deadlines
	inFlight, peak atomic.Int64
}

func (s *sender) send(sending context.Context, claim scenarios.Claim) (Ended, error) {
	if !s.gate.pass(sending) {
		return Ended{}, errNotSent
	}
	flying := s.inFlight.Add(1)
	defer s.inFlight.Add(-1)
	for peak := s.peak.Load(); flying > peak && !s.peak.CompareAndSwap(peak, flying); {
		peak = s.peak.Load()
	}

	start := time.Since(s.gate.opened)
	answer, err := s.claim(s.deadlines.at(s.gate.opened.Add(start)), claim)
	end := time.Since(s.gate.opened)
	if err != nil && answer.Outcome != scenarios.Failed {
		answer.Outcome = scenarios.Unknown
	}
	record := scenarios.Record{Claim: claim, Start: start, End: end, Outcome: answer.Outcome, GrantID: answer.GrantID}
	return Ended{record, answer.Reply}, err
}
