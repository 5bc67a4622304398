// Package load sends a plan's claims through the pool and times them.
package load

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"seckill/internal/intercept/fault"
	"seckill/internal/traffic/plan"
	"seckill/internal/traffic/pool"
	"seckill/scenarios"
)

const (
	// grace is how long claims in flight may take once the run is interrupted,
	// and how long a backlog may take once the last stage has ended.
	grace = 5 * time.Second

	// Longest keeps a burst and its audit within the life of the sale's keys,
	// whose expiry would look like a violation.
	Longest = scenarios.SaleTTL - 2*time.Hour
)

var (
	// ErrInterrupted is why a burst stopped whose context was cancelled.
	ErrInterrupted = errors.New("interrupted")

	errTooLong = fmt.Errorf("a sale may last at most %v; lower --claims", Longest)
)

// Burst is one sale's load: the plan's claims, at most Concurrency at a time.
type Burst struct {
	Plan        plan.Plan
	Concurrency int
	Backlog     int64         // the most arrivals that may wait for a client
	Timeout     time.Duration // per claim, once it is sent

	// Start is when to release the claims, and where their clock is 0. Zero means at once.
	Start time.Time

	// Spread delays each of the first claims by a random part of it.
	Spread time.Duration

	Claim  Func
	Before func(context.Context, scenarios.Claim) Approach // nil without such steps

	// Faults is nil unless there are faults or retries.
	Faults  *fault.Injector
	Retries int

	// Record takes each claim as it ends, one call at a time. It must not keep the pointer.
	Record func(*Ended, error)

	// Cut ends the claims that ignore their context. It is called only when the
	// burst abandons those in flight.
	Cut func()

	// Ping asks whether the server is there, once errors suggest that it is not.
	Ping func(context.Context) error

	staged map[int64]Approach // by claim
}

// Stats is what only the burst as a whole can tell.
type Stats struct {
	Elapsed      time.Duration // from the release to the end of the last claim
	Released     time.Duration // after Start
	PeakInFlight int
	Pacing       *Pacing // nil in a closed load
	Outage       *Outage // nil without a restart

	// Stopped says why the burst ended before its time, or is nil.
	Stopped error
}

// Outage is when a restart had the server down, on the claims' clock.
type Outage struct {
	From time.Duration `json:"from_ns"`
	To   time.Duration `json:"to_ns"`
}

// Run sends the claims. Cancelling ctx stops the sending; claims in flight then
// have a grace period to end, and are recorded like the others.
func (b Burst) Run(ctx context.Context) Stats {
	flying, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)
	defer context.AfterFunc(flying, b.Cut)()

	sending, stopSending := context.WithTimeout(flying, b.limit())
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
		claim: b.Claim, before: b.Before, staged: b.staged,
		faults: b.Faults, retries: b.Retries, spread: b.Spread, leaders: newLeaders(b.Plan),
		canceller: canceller{Cancelling: b.Plan.Cancel, firstID: b.Plan.Claims},
		deadlines: deadlines{parent: flying, timeout: b.Timeout},
	}
	if b.Concurrency > 1 {
		s.partner = make(chan struct{})
	}
	results, pacer := b.release(sending, s)
	dog := watchdog{ping: func(ctx context.Context) error { return b.Faults.Ping(ctx, b.Ping) }, bite: abandon}
	defer dog.rest()

	var stats Stats
	var ended int64
	for result := range results {
		record, err := result.Value, result.Err
		if errors.Is(err, errNotSent) {
			continue
		}
		if errors.Is(err, pool.ErrAborted) { // its start is lost, so assume the earliest
			record = &Ended{Record: scenarios.Record{Claim: result.Task.Claim.Claim, Start: result.Task.queued, End: time.Since(s.gate.opened)}}
		}
		if pacer != nil {
			record.Wait = pacer.ended(result.Task, record.Start-result.Task.heldBack)
		}
		ended++
		stats.Elapsed = max(stats.Elapsed, record.End)
		dog.observe(record.End, err)
		b.Record(record, err)

		*record = Ended{}
		spareEndeds.Put(record)
		spareArrivals.Put(result.Task)
	}

	stats.PeakInFlight, stats.Released = int(s.peak.Load()), s.gate.late
	if down, up := b.Faults.Restarted(); !up.IsZero() {
		stats.Outage = &Outage{down.Sub(s.gate.opened), up.Sub(s.gate.opened)}
	}
	switch {
	case flying.Err() != nil:
		stats.Stopped = context.Cause(flying)
	case ended == b.Plan.Count():
	case ctx.Err() != nil:
		stats.Stopped = ErrInterrupted
	case pacer == nil:
		stats.Stopped = errTooLong
	}
	if pacer != nil {
		stats.Pacing = new(pacer.finish(ended, stats.Stopped == nil))
	}
	return stats
}

func (b Burst) limit() time.Duration {
	if b.Plan.Schedule == nil {
		return Longest
	}
	return b.Plan.Schedule.Length() + grace + max(time.Until(b.Start), 0)
}

// release starts the load. A closed one lets its first claims go together, and has no pacer.
func (b Burst) release(sending context.Context, s *sender) (iter.Seq[pool.Result[*arrival, *Ended]], *pacer) {
	if b.Plan.Schedule != nil {
		s.gate = newGate(1, b.Start)
		s.gate.pass(sending)
		p := &pacer{
			plan: b.Plan, clients: int64(b.Concurrency), backlog: b.Backlog, leaders: s.leaders,
			began: s.gate.opened, queue: pool.NewQueue[*arrival](),
		}
		p.feeding.Go(func() { p.feed(sending) })
		return pool.RunQueue(sending, b.Concurrency, p.queue, s.send), p
	}
	s.firstWave = min(int64(b.Concurrency), b.Plan.Count())
	s.gate = newGate(s.firstWave, b.Start)
	return pool.Run(sending, b.Concurrency, func(yield func(*arrival) bool) {
		var turn int64
		stages := newStages(b.Plan)
		for claim := range b.Plan.All() {
			a := spareArrivals.Get().(*arrival)
			*a = arrival{Claim: claim, turn: turn}
			a.stage = stages.expect(&a.Claim)
			s.leaders.expect(&a.Claim)
			if !yield(a) {
				return
			}
			turn++
		}
	}, s.send), nil
}
