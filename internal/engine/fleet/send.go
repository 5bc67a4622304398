package fleet

import (
	"cmp"
	"context"
	"slices"
	"time"

	"seckill/internal/intercept/fault"
	"seckill/internal/sale"
	"seckill/internal/traffic/load"
	"seckill/internal/traffic/plan"
)

// Sent is what the workers' bursts come to.
type Sent struct {
	load.Stats
	Injected *fault.Tally
	Timing   *sale.Timing // nil if claims may have been sent that were not handed in
}

// burst is the run's side of the workers' bursts.
type burst struct {
	*Fleet
	take     func(Part)
	standing func(context.Context) plan.Standing

	clock   reading
	lastEnd time.Duration
}

// Send starts the workers at one instant, and gives their claims to take as they come in. Between two waves
// it tells them the standing. Once a worker has failed, or ctx is cancelled, the rest are stopped.
func (f *Fleet) Send(ctx context.Context, take func(Part), standing func(context.Context) plan.Standing) (sent Sent) {
	b := &burst{Fleet: f, take: take, standing: standing}
	err := b.begin(context.WithoutCancel(ctx))
	if err != nil {
		sent.Stopped = f.fail(atRendezvous(err))
	} else {
		sent.Stopped = f.gather(ctx, b)
	}

	var late, paused []time.Duration
	for _, m := range f.members {
		if m.answer != nil && m.lost == "" && err == nil {
			sent.add(*m.answer)
			late, paused = append(late, m.answer.Stats.Late), append(paused, m.answer.Stats.Paused)
		}
	}
	sent.Elapsed = max(b.lastEnd-sent.Origin, 0)
	if len(late) < len(f.members) {
		_ = f.stopWorkers() // so that none sends claims after the clean-up; Close has the error
		return sent
	}
	sent.Paused = slices.Min(paused) // a quicker worker also counts its wait for the others
	bounds := append(f.bounds(), 0)
	sent.Timing = &sale.Timing{StartSkew: slices.Max(late) - slices.Min(late), ClockBound: bounds[0] + bounds[1]}
	return sent
}

func (b *burst) begin(ctx context.Context) (err error) {
	if b.clock, err = b.readClock(ctx); err != nil {
		return err
	}
	return b.orders.send(ctx, order{Start: b.soon(100*time.Millisecond + 4*b.bounds()[0])})
}

// soon leaves time for an order to reach the workers, and for each to line its clients up.
func (b *burst) soon(atLeast time.Duration) instant {
	lead := atLeast + 4*b.clock.bound + time.Duration(b.run.Concurrency/b.run.Workers)*20*time.Microsecond
	return b.clock.there + instant(time.Since(b.clock.here)+lead)
}

func (b *burst) add(part Part) {
	b.lastEnd = max(b.lastEnd, part.LastEnd)
	b.take(part)
}

// resume releases the next wave.
func (b *burst) resume(ctx context.Context) error {
	b.unpause()
	next := resume{Standing: b.standing(ctx)}
	next.At = b.soon(20 * time.Millisecond)
	return b.orders.send(context.WithoutCancel(ctx), order{Resume: &next})
}

func (sent *Sent) add(a answer) {
	sent.Origin = max(sent.Origin, a.Stats.Origin)
	sent.CPULimited = sent.CPULimited || a.Stats.CPULimited
	sent.PeakInFlight += a.Stats.PeakInFlight
	if pacing := a.Stats.Pacing; pacing != nil {
		sent.Pacing = cmp.Or(sent.Pacing, &load.Pacing{})
		pacing.PeakBacklog += sent.Pacing.PeakBacklog
		sent.Pacing.Add(*pacing)
	}
	if a.Injected != nil {
		sent.Injected = cmp.Or(sent.Injected, fault.NewTally())
		sent.Injected.Add(*a.Injected)
	}
}
