package explore

import (
	"context"
	"slices"

	"seckill/scenarios"
)

// Summary is what a number of orderings showed.
type Summary struct {
	Orderings, Broken int
	Rules             map[scenarios.Rule]int // how many orderings broke each

	// Stopped is true if orderings were left untried at the limit. Retried is true
	// if some were left out: those where a claim that lost tries again before another ends.
	Stopped, Retried bool
	// Shallow is true if it stopped before it had tried all those in which one claim is overtaken once.
	Shallow bool

	Interrupted bool
	Failure     error // that ended it early, if the caller wants its orderings all the same

	// Differed is true if the claims did not repeat themselves when an ordering was taken up again.
	// EndedAtBreak is true if the search ended early, since it had found a break.
	Differed, EndedAtBreak bool
	// Unanswered is how many orderings had a claim whose reply was neither a grant nor a refusal.
	// Unsettled is true if such a claim could hide a violation.
	Unanswered int
	Unsettled  bool

	// Deadlocks is how many orderings had one. In some of those it was a violation.
	Deadlocks, BrokenByDeadlock int

	// Shown is the shortest broken ordering, or else the shortest with a deadlock, or else the first that interleaves most.
	Shown *Ordering
}

// Add counts one ordering.
func (s *Summary) Add(p *Ordering) {
	if s.Rules == nil {
		s.Rules, s.Shown = map[scenarios.Rule]int{}, p
	}
	if showsMore(p, s.Shown) {
		s.Shown = p
	}
	s.Orderings++
	if p.IsBroken() {
		s.Broken++
	}
	for _, rule := range p.Broken() {
		s.Rules[rule]++
	}
	if p.Deadlock != nil {
		s.Deadlocks++
	}
	if p.Deadlock.Breaks() {
		s.BrokenByDeadlock++
	}
	if p.Verdict.Found.Outcomes.Errors() > 0 {
		s.Unanswered++
	}
	s.Unsettled = s.Unsettled || p.Verdict.Found.Unsettled > 0
}

func showsMore(p, shown *Ordering) bool {
	switch {
	case gravity(p) != gravity(shown):
		return gravity(p) > gravity(shown)
	case gravity(p) == 0:
		return switches(p) > switches(shown)
	}
	return len(p.Steps) < len(shown.Steps)
}

// gravity is 0 for an ordering in which nothing went wrong.
func gravity(p *Ordering) int {
	switch {
	case len(p.Broken()) > 0:
		return 3
	case p.Deadlock.Breaks():
		return 2
	case p.Deadlock != nil:
		return 1
	}
	return 0
}

// Exhaustive reports whether every ordering was tried.
func (s *Summary) Exhaustive() bool {
	return !s.Stopped && !s.Retried && !s.Interrupted && !s.Differed && !s.EndedAtBreak && s.Failure == nil
}

func switches(p *Ordering) int {
	return len(slices.CompactFunc(p.Order(), func(a, b Move) bool { return a.Claim == b.Claim })) - 1
}

// Search tries up to limit orderings, each once, those with the fewest switches
// first. A switch from a claim that has ended or must wait is free, since no
// ordering avoids it. Cancelling ctx ends the search early.
//
// The orderings of an opaque source are slow, so once one has broken, none with more switches is tried.
func (e *Explorer) Search(ctx context.Context, limit int, progress func(orderings int)) (s Summary, _ error) {
	// Try makes no switch of its own, so a branch has its parent's, or one more.
	level, next := []branch{{}}, []branch(nil)
	overtakes := 0 // the costly switches in each ordering of the level
	for len(level) > 0 {
		s.Stopped, s.Interrupted = s.Orderings == limit, s.Orderings > 0 && ctx.Err() != nil
		if s.Stopped || s.Interrupted {
			s.Shallow = s.Stopped && overtakes <= 1
			break
		}
		taken := level[0]
		p, err := e.Try(ctx, taken.order())
		if p == nil {
			return s, err
		}
		s.Add(p)
		progress(s.Orderings)

		level = level[1:]
		if err == nil && taken.isFollowedBy(p) {
			free, costly := e.branches(p, taken, &s)
			level, next = append(level, free...), append(next, costly...)
			level, next = level[:min(len(level), limit)], next[:min(len(next), limit)] // more would never be reached
		} else {
			s.Differed = true
		}

		if len(level) == 0 && s.Broken > 0 && e.Opaque {
			s.EndedAtBreak = len(next) > 0
		} else if len(level) == 0 {
			level, next = next, nil
			overtakes++
		}
	}
	return s, nil
}
