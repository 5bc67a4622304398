package race

import (
	"context"
	"time"

	"seckill/internal/race/state"
	"seckill/internal/retry"
)

const (
	// watchFor is how long a sale must be quiet when its late writes are measured.
	watchFor = 1500 * time.Millisecond
	// glance is long enough to see what changes with every look.
	glance = 60 * time.Millisecond
	// restless is how often a column must change in one watch to be taken for a clock.
	restless = 4

	quickestLook = 5 * time.Millisecond
	slowestLook  = 200 * time.Millisecond
)

// changes has the times at which each column was seen to have changed.
type changes map[state.Column][]time.Duration

// lastBefore returns the time of the last change that is of account and came before a limit, or 0.
func (c changes) lastBefore(limit time.Duration, known state.Known) (last time.Duration) {
	for column, times := range c {
		for _, at := range times {
			if at < limit && !known.Ignores(column) {
				last = max(last, at)
			}
		}
	}
	return last
}

func (c changes) last(known state.Known) time.Duration { return c.lastBefore(1<<62, known) }

// watch looks again and again, until the state has been quiet for long enough, and keeps the last look.
// It notes each change by its time since a given one.
func (s *sender) watch(ctx context.Context, since time.Time, quiet time.Duration) error {
	if s.changes == nil {
		s.changes = changes{}
	}
	latest := &s.looks[len(s.looks)-1]
	limit := time.Now().Add(max(s.owner.Run.Timeout, 2*quiet))
	for changed := time.Now(); time.Since(changed) < quiet && time.Now().Before(limit); {
		if err := retry.Sleep(ctx, min(max(time.Since(since)/5, quickestLook), slowestLook)); err != nil {
			return err
		}
		look, err := s.look(ctx)
		if err != nil || s.isPastHorizon() {
			return err
		}
		for _, column := range look.Differences(*latest) {
			s.changes[column] = append(s.changes[column], time.Since(since))
			if len(s.changes[column]) < restless && !s.known.Ignores(column) {
				changed = time.Now()
			}
		}
		*latest = look
	}
	return nil
}

// idleness is what a sale does when nothing is sent after its before steps.
type idleness struct {
	watched time.Duration // how long it had to be quiet
	// lead is how long the before steps go on writing. A sale's first look waits for that.
	lead time.Duration
	// horizon is how long a sale is safe from the service's timer. It is 0 without a timer.
	horizon time.Duration
}

func (s *sender) isPastHorizon() bool {
	return s.idle.horizon > 0 && !s.hasTimer && time.Since(s.ready) > s.idle.horizon
}

// longestWait is 0 unless the service has a timer.
func (s *shop) longestWait() (longest time.Duration) {
	for _, a := range s.Participants {
		longest = max(longest, a.Wait)
	}
	return longest
}

// watchIdle finds the clocks in the state, the late writes of the before steps, and when a timer fires.
func (p *pair) watchIdle(ctx context.Context, quiet time.Duration) error {
	if quiet <= p.idle.watched {
		return nil
	}
	p.idle = idleness{watched: quiet}
	t, err := p.hold(ctx, func(ctx context.Context, s *sender) error { return s.watch(ctx, s.ready, quiet) })
	if err != nil {
		p.idle = idleness{}
		return err
	}
	for column, times := range t.changes {
		if len(times) >= restless {
			p.known.Restless[column] = true
		}
	}

	last := t.changes.last(p.known)
	if p.longestWait() > 0 {
		p.idle.horizon = last / 2
		last = t.changes.lastBefore(last/4, p.known)
	}
	p.idle.lead = withMargin(last)
	return nil
}

// withMargin returns how long to wait for what once took so long.
func withMargin(took time.Duration) time.Duration {
	if took == 0 {
		return 0
	}
	return took + took/8 + 20*time.Millisecond
}

// settle is how long an observation waits after a reply.
func (p *pair) settle() time.Duration { return max(p.late, p.Settle) }

// noteChanges has later observations wait for what a watched sale went on writing. It reports
// whether they now wait longer, or see less, so that the serial runs are out of date.
func (p *pair) noteChanges(ctx context.Context, t *trial) (isNews bool, err error) {
	last := t.changes.last(p.known)
	if last == 0 {
		return false, nil
	}
	if err := p.watchIdle(ctx, max(watchFor, withMargin(last))); err != nil { // the state may change with nothing sent
		return false, err
	}
	for column, times := range t.changes {
		if p.idle.horizon > 0 && times[0] > p.idle.horizon { // it was the timer
			delete(t.changes, column)
		}
	}
	p.late = max(p.late, withMargin(t.changes.last(p.known)))
	return true, nil
}
