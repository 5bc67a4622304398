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
	// OutOfTime is true if it was the time, and not their number, that stopped it.
	OutOfTime bool
	// Shallow is true if it stopped before it had tried all those in which one claim is overtaken once.
	Shallow bool

	Interrupted bool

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
	return !s.Stopped && !s.Retried && !s.Interrupted && !s.Differed && !s.EndedAtBreak
}

func switches(p *Ordering) int {
	return len(slices.CompactFunc(p.Order(), func(a, b Move) bool { return a.Claim == b.Claim })) - 1
}

// Search tries orderings, each once, those with the fewest switches first. A switch from
// a claim that has ended or must wait is free, since no ordering avoids it.
//
// The orderings of an opaque source are slow, so the first that breaks is the last.
type Search struct {
	explorer *Explorer
	limit    int
	summary  Summary

	level, next []branch // Try makes no switch of its own, so a branch has its parent's, or one more
	overtakes   int      // the costly switches in each ordering of the level
}

// Search begins one, of up to that many orderings.
func (e *Explorer) Search(limit int) *Search {
	return &Search{explorer: e, limit: limit, level: []branch{{}}}
}

// IsOver reports whether there is nothing more to try.
func (s *Search) IsOver() bool {
	return len(s.level) == 0 || s.summary.Orderings == s.limit || s.HasEndedAtBreak()
}

// HasEndedAtBreak reports whether it is over because of a break.
func (s *Search) HasEndedAtBreak() bool { return s.explorer.Opaque && s.summary.Broken > 0 }

// TryNext tries one more ordering.
func (s *Search) TryNext(ctx context.Context) error {
	taken := s.level[0]
	p, err := s.explorer.Try(ctx, taken.order())
	if p == nil {
		return err
	}
	s.summary.Add(p)

	s.level = s.level[1:]
	if err == nil && taken.isFollowedBy(p) {
		free, costly := s.explorer.branches(p, taken, &s.summary)
		s.level, s.next = append(s.level, free...), append(s.next, costly...)
		s.level, s.next = s.level[:min(len(s.level), s.limit)], s.next[:min(len(s.next), s.limit)] // more would never be reached
	} else {
		s.summary.Differed = true
	}
	if len(s.level) == 0 {
		s.level, s.next = likelyFirst(s.next), nil
		s.overtakes++
	}
	return nil
}

// likelyFirst puts first the branches that overtake a claim just after a reply that depends on the others.
func likelyFirst(branches []branch) []branch {
	var likely, rest []branch
	for _, b := range branches {
		if b.shared[len(b.shared)-1].Tells {
			likely = append(likely, b)
		} else {
			rest = append(rest, b)
		}
	}
	return append(likely, rest...)
}

// Summary is what the search has shown. If it is not over, it was interrupted, or else its time ran out.
func (s *Search) Summary(interrupted bool) Summary {
	summary := s.summary
	switch {
	case len(s.level) == 0:
	case s.HasEndedAtBreak():
		summary.EndedAtBreak = true
	case interrupted && !s.IsOver():
		summary.Interrupted = true
	default:
		summary.Stopped, summary.OutOfTime, summary.Shallow = true, !s.IsOver(), s.overtakes <= 1
	}
	return summary
}
