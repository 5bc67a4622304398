// Package load sends a plan's claims through the pool and times them.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/internal/intercept/fault"
	"seckill/internal/traffic/plan"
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

	// Start is when to release the first claims, and where their clock is 0. Zero means at once.
	Start time.Time
	// Pause is called between two waves, once each claim so far has been recorded.
	Pause func(context.Context) (Resume, error)

	// Spread delays each of a wave's first claims by a random part of it.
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
}

// Resume is what a burst needs to go on after a pause.
type Resume struct {
	plan.Standing
	At time.Time // zero means at once
}

// Stats is what only the burst as a whole can tell.
type Stats struct {
	// Origin is when the load began, on the claims' clock. An open one begins after its opening claims.
	Origin       time.Duration
	Elapsed      time.Duration // from then to the end of the last claim
	Paused       time.Duration // the part of that between waves
	Late         time.Duration // how long after Start the first claims were released
	PeakInFlight int
	CPULimited   bool    // by this process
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

	sending, stopSending := context.WithTimeout(flying, Longest)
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
		Burst: b, zero: cmp.Or(b.Start, time.Now()), canceller: canceller{Cancelling: b.Plan.Cancel, firstID: b.Plan.Claims},
		deadlines: deadlines{parent: flying, timeout: b.Timeout},
	}
	w := waves{sender: s, resume: Resume{At: b.Start}}
	w.dog = watchdog{ping: func(ctx context.Context) error { return b.Faults.Ping(ctx, b.Ping) }, bite: abandon}
	defer w.dog.rest()
	before := effortSoFar()
	pauseFailed := w.sendAll(sending)

	stats := w.stats
	stats.Elapsed, stats.PeakInFlight = max(w.lastEnd-stats.Origin, 0), int(s.peak.Load())
	stats.CPULimited = effortSoFar().since(before).limits(stats.Elapsed-stats.Paused, w.inFlightFor/time.Duration(max(w.ended, 1)))
	if down, up := b.Faults.Restarted(); !up.IsZero() {
		stats.Outage = &Outage{down.Sub(s.zero), up.Sub(s.zero)}
	}
	switch {
	case flying.Err() != nil:
		stats.Stopped = context.Cause(flying)
	case w.ended == b.Plan.Count():
	case ctx.Err() != nil:
		stats.Stopped = ErrInterrupted
	case w.pacer == nil:
		stats.Stopped = cmp.Or(pauseFailed, errTooLong)
	}
	if b.Plan.Schedule != nil {
		stats.Pacing = new(w.pacer.finish(w.ended, b.Plan.Count(), stats.Stopped == nil))
	}
	return stats
}
