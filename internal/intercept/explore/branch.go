package explore

import (
	"slices"

	"seckill/scenarios"
)

// branch is the orderings that follow an earlier one for a while, and then take another move.
type branch struct {
	shared []*Step
	then   Move
	// covered is claims that were about to read at the fork. For as long as the others only
	// read too, it makes no difference when they do, so an earlier ordering stands for those.
	covered []int
}

func (b branch) order() []Move {
	if b.then.Claim == 0 {
		return nil
	}
	return append((&Ordering{Steps: b.shared}).Order(), b.then)
}

// isFollowedBy reports whether an ordering began as the earlier one did.
func (b branch) isFollowedBy(p *Ordering) bool {
	return len(p.Steps) >= len(b.shared) && slices.EqualFunc(b.shared, p.Steps[:len(b.shared)], func(was, is *Step) bool {
		return was.Shape == is.Shape && was.Blocked == is.Blocked && slices.Equal(was.Running, is.Running)
	})
}

// branches returns the other moves that an ordering could have made after the branch that it took.
// The costly ones switch away from a claim that could have gone on.
func (e *Explorer) branches(p *Ordering, taken branch, s *Summary) (free, costly []branch) {
	faults := []scenarios.Fault{""}
	if !slices.ContainsFunc(p.Steps, func(step *Step) bool { return step.Fault != "" }) {
		faults = append(faults, e.Faults...)
	}

	covered := taken.covered
	for i := len(taken.order()); i < len(p.Steps); i++ {
		step := p.Steps[i]
		s.Retried = s.Retried || len(step.Ready) < len(step.Running)
		stayed := i > 0 && step.Claim == p.Steps[i-1].Claim
		if i > 0 {
			covered = e.stillCovered(covered, p.Steps[i-1])
		}

		for _, claim := range step.Ready {
			coming := nextOf(claim, p.Steps[i:])
			if slices.Contains(covered, claim) || e.isRedundant(p, i, coming) {
				continue
			}
			for _, fault := range faults {
				other := branch{p.Steps[:i], Move{claim, fault}, covered}
				if e.onlyReads(step) {
					other.covered = append(slices.Clone(covered), step.Claim)
				}
				switch {
				case other.then == step.Move || fault != "" && coming.Woke:
				case stayed && claim != step.Claim:
					costly = append(costly, other)
				default:
					free = append(free, other)
				}
			}
		}
	}
	return free, costly
}

// onlyReads reports whether a step is known to change nothing that another claim could see.
func (e *Explorer) onlyReads(step *Step) bool {
	isPlain := step.Role == Major && step.Outcome == nil && !step.Blocked && !step.Woke && !step.Stalled
	return e.Opaque && isPlain && !step.Writes
}

func (e *Explorer) stillCovered(covered []int, after *Step) []int {
	if !e.onlyReads(after) && (after.Role != Request || after.Stalled) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(covered), func(claim int) bool { return claim == after.Claim })
}

// nextOf returns a claim's first step among those, or the zero one.
func nextOf(claim int, steps []*Step) *Step {
	if i := slices.IndexFunc(steps, func(step *Step) bool { return step.Claim == claim }); i >= 0 {
		return steps[i]
	}
	return &Step{}
}

// isRedundant reports whether another step, in place of step i, would only repeat what other orderings do.
func (e *Explorer) isRedundant(p *Ordering, i int, other *Step) bool {
	if i == 0 { // of two requests, either can be called the first
		return other.Role == Request && len(e.Users) == 2
	}
	// A request that no command of its own follows could as well be sent later.
	last := p.Steps[i-1]
	return last.Role == Request && last.Claim == p.Steps[i].Claim && other.Role != Request
}
