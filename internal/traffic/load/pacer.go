package load

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/traffic/plan"
	"seckill/internal/traffic/pool"
)

// Slack is how late seckill may be with a claim before it owns up. Timers
// alone are a millisecond late.
const Slack = 10 * time.Millisecond

// Pacing is how an open load kept to its schedule.
type Pacing struct {
	Unsent      int64 `json:"unsent"`      // arrived, and were never sent
	UnsentLate  int64 `json:"unsent_late"` // those of them that seckill's own lateness explains
	PeakBacklog int64 `json:"peak_backlog"`

	// Late counts the claims that seckill itself held up for over Slack, and
	// MostLate is the longest that it held up any.
	Late     int64         `json:"late"`
	MostLate time.Duration `json:"most_late_ns"`
}

// Add takes in another sale.
func (p *Pacing) Add(other Pacing) {
	p.Unsent, p.UnsentLate, p.Late = p.Unsent+other.Unsent, p.UnsentLate+other.UnsentLate, p.Late+other.Late
	p.PeakBacklog, p.MostLate = max(p.PeakBacklog, other.PeakBacklog), max(p.MostLate, other.MostLate)
}

// arrival is a claim in the pool's queue.
type arrival struct {
	plan.Claim
	turn        int64 // how many were queued before it
	due, queued time.Duration
	waits       bool // every client was busy
	isFirst     bool // it is one of those that a wave releases together
}

// pacer queues each claim when it is due, however the earlier ones are doing.
type pacer struct {
	clients, backlog int64
	zero             time.Time     // of the claims' clock
	origin           time.Duration // of the schedule, on that clock
	queue            *pool.Queue[*arrival]

	unfinished atomic.Int64 // queued or in flight

	// Until finish, feed alone writes UnsentLate and PeakBacklog, and ended the rest.
	pacing Pacing

	feeding sync.WaitGroup
	arrived int64 // with the opening claims
}

func (p *pacer) feed(ctx context.Context, wave plan.Wave) {
	defer p.queue.Close()
	alarm := time.NewTimer(0)
	defer alarm.Stop()

	// Arrivals that fell due while feed slept or stalled come in one bunch. Past
	// the places that there are, even an idle server would lose them.
	var bunch, earlierInBunch int64
	var lastDue time.Duration
	turn := p.arrived
	for due, claim := range wave.Arrivals() {
		due += p.origin
		now := time.Since(p.zero)
		if now < due {
			bunch = 0
			alarm.Reset(due - now)
			select {
			case <-alarm.C:
			case <-ctx.Done():
			}
			now = time.Since(p.zero)
		}
		if ctx.Err() != nil {
			return
		}
		if due > lastDue {
			earlierInBunch, lastDue = bunch, due
		}
		bunch++
		p.arrived++
		if ahead := p.unfinished.Load() - p.clients; ahead < p.backlog {
			p.unfinished.Add(1)
			p.pacing.PeakBacklog = max(p.pacing.PeakBacklog, ahead+1)
			a := spareArrivals.Get().(*arrival)
			*a = arrival{Claim: claim, due: due, queued: now, turn: turn, waits: ahead >= 0}
			p.queue.Push(a)
			turn++
		} else if earlierInBunch >= p.clients+p.backlog {
			p.pacing.UnsentLate++
		}
	}
}

// ended frees a claim's place, and returns its wait. If a client was free for
// it, all of that was seckill's doing; otherwise only the part before it was queued.
func (p *pacer) ended(a *arrival, start time.Duration) (wait time.Duration) {
	p.unfinished.Add(-1)
	late := start - a.due
	if a.waits {
		late = a.queued - a.due
	}
	if p.pacing.MostLate = max(p.pacing.MostLate, late); late > Slack {
		p.pacing.Late++
	}
	return start - a.due
}

// finish sums up. If the load ran its course every claim was due, even one that
// feed had not got to.
func (p *pacer) finish(sent, planned int64, ranItsCourse bool) Pacing {
	if p == nil { // the burst ended in its opening
		return Pacing{}
	}
	p.feeding.Wait()
	if ranItsCourse {
		p.pacing.UnsentLate += planned - p.arrived
		p.arrived = planned
	}
	p.pacing.Unsent = p.arrived - sent
	return p.pacing
}
