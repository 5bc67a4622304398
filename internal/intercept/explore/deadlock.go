package explore

import (
	"slices"

	"seckill/internal/judge"
	"seckill/scenarios"
)

// Deadlock is claims whose statements waited for one another's locks, until the server failed one of them.
type Deadlock struct {
	Loser   Wait
	Others  []Wait
	Outcome scenarios.Outcome // of the loser's claim
}

// Wait is one claim's statement in a deadlock.
type Wait struct {
	Claim int
	Text  string
}

// Breaks reports whether there is a deadlock, and it is a violation.
func (d *Deadlock) Breaks() bool { return d != nil && judge.DeadlockBreaks(d.Outcome) }

// LoseDeadlock comes before the Answer to a command that the server has failed to end a deadlock.
func (t *Ticket) LoseDeadlock() {
	b := t.scheduler
	b.mu.Lock()
	defer b.mu.Unlock()
	found := &Deadlock{Loser: Wait{t.owner.number, t.Text}}
	for _, c := range b.claimants {
		if c == t.owner || c.lastSent == nil {
			continue
		}
		// The statement that closed the circle may have had its reply a moment before the loser's.
		if c.lastSent.stage != done || c.released == b.releases {
			found.Others = append(found.Others, Wait{c.number, c.lastSent.Text})
		}
	}
	if found.Others != nil { // else it was with something that is no claim
		b.deadlocks = append(b.deadlocks, found)
	}
}

// deadlock returns the first that is a violation, or else the first, or nil. The claims have ended.
func (b *Scheduler) deadlock() *Deadlock {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.deadlocks == nil {
		return nil
	}
	for _, d := range b.deadlocks {
		d.Outcome = b.claimants[d.Loser.Claim-1].record.Outcome
	}
	return b.deadlocks[max(slices.IndexFunc(b.deadlocks, (*Deadlock).Breaks), 0)]
}
