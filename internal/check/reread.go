package check

import (
	"iter"
	"slices"

	"seckill/scenarios"
)

// Other ways to read a sale's replies.

// Grants yields the records that count as grants, in no order.
func (c *Checker) Grants() iter.Seq[scenarios.Record] {
	return func(yield func(scenarios.Record) bool) {
		for _, s := range c.shelves {
			for _, r := range s.grants {
				if !yield(r) {
					return
				}
			}
			for r := range s.packed.all() {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// Reread returns the sale as it would be if its grants, and the refusals that those do not justify,
// were changed. Only its violations mean something, and it has none that only the other refusals would show.
func (c *Checker) Reread(change func(*scenarios.Record)) *Checker {
	e := c.encode()
	for i := range e.Shelves {
		s := &e.Shelves[i]
		records := slices.Concat(s.Grants, s.Unexplained)
		s.Grants, s.Unexplained, s.Unknown = nil, nil, slices.Clone(s.Unknown)
		for _, r := range records {
			s.Outcomes[r.Outcome]--
			change(&r)
			s.Outcomes[r.Outcome]++
			switch r.Outcome {
			case scenarios.Granted:
				s.Grants = append(s.Grants, r)
			case scenarios.AlreadyClaimed, scenarios.Refused:
				s.Unexplained = append(s.Unexplained, r)
			case scenarios.Queued:
				s.Unknown = append(s.Unknown, r)
			default:
			}
		}
	}

	other := NewUnder(c.sale)
	other.doubt, other.mask = c.doubt, c.mask
	other.take(e)
	return other
}

// readsConflictAsEither reports whether a 409 is the only refusal that can have meant sold out.
func (c *Checker) readsConflictAsEither() bool {
	return c.sale.ConflictMayBeSoldOut && c.sale.HasStock() &&
		c.outcomes[scenarios.SoldOut] == 0 && c.outcomes[scenarios.AlreadyClaimed] > 0
}

// readConflictAsEither turns a finished shelf's already_claimed replies into refusals that either reason justifies.
func (s *shelf) readConflictAsEither() {
	s.demand = s.demand.clone()
	s.demand.merge(s.conflicts, &s.sale)
	s.outcomes[scenarios.Refused] += s.outcomes[scenarios.AlreadyClaimed]
	s.outcomes[scenarios.AlreadyClaimed] = 0

	renamed := make(map[string][]scenarios.Record, len(s.unexplained))
	for user, replies := range s.unexplained {
		renamed[user] = slices.Clone(replies)
		for i := range replies {
			renamed[user][i].Outcome = scenarios.Refused
		}
	}
	s.unexplained = renamed
}
