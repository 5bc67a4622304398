package explore

import (
	"hash/maphash"
	"slices"
	"time"

	"seckill/scenarios"
)

var trailSeed = maphash.MakeSeed()

// claimant is one claim. The scheduler's lock guards it.
type claimant struct {
	number   int
	steps    []*Step
	trail    maphash.Hash // of the shapes of its commands so far
	lastSent *Ticket      // the latest that went to the server

	busy     bool // it was handed something, and has been neither heard from nor given up on
	released int  // when that was, by the scheduler's count

	waiting bool // it lost an attempt, and has not moved since
	spun    bool // it lost an attempt, and no claim has ended since
	struck  bool // by a fault

	ended  bool
	record scenarios.Record
	err    error
}

// lose is called for an attempt that found the lock taken. After a fault, its
// holder may be dead: a claim that loses again with nobody left to move gives up.
func (b *Scheduler) lose(claim int) (again bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.claimants[claim-1]
	anyStruck := slices.ContainsFunc(b.claimants, func(other *claimant) bool { return other.struck })
	anyCanMove := slices.ContainsFunc(b.claimants, func(other *claimant) bool { return !other.ended && !other.spun })
	stuck := c.spun && anyStruck && !anyCanMove
	c.waiting, c.spun = true, true
	return !stuck && !b.over
}

// conclude takes what a claim came to. It lasted from its first step until now, and the clock is the number of steps.
func (b *Scheduler) conclude(c *claimant, record scenarios.Record, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	c.ended, c.record, c.err = true, record, err
	defer b.announce()

	var taken int
	for _, other := range b.claimants {
		other.waiting, other.spun = false, false
		taken += len(other.steps)
	}
	for _, t := range slices.Clone(b.tickets) {
		if t.owner == c {
			t.finish()
		}
	}
	if c.steps == nil { // it failed before it could send anything
		return
	}

	c.record.End = time.Duration(2*taken - 1)
	c.record.Start = time.Duration(2 * c.steps[0].index)
	c.steps[len(c.steps)-1].Outcome = &c.record.Outcome
}
