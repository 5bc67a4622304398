package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/scenarios"
)

// The rules against granting too much. They count only what was surely held.

func (s *shelf) oversells(h holdings) Violation {
	excess, together := h.beyond(h.grants, s.sale.Stock)
	if excess == 0 {
		return Violation{}
	}
	first := together[len(together)-1]
	return witness(excess, fmt.Sprintf("%s %s from a stock of %s; the first extra one went to %s",
		s.amount(s.sale.Stock+excess), s.granted(), humanize.Comma(s.sale.Stock), name(first)), first)
}

func (s *shelf) doubleGrants(h holdings) Violation {
	limit, totals := s.sale.Allowance(), unitsPerUser(h.grants)
	suspects := map[string][]scenarios.Record{}
	for _, r := range h.grants {
		if totals[r.User] > limit {
			suspects[r.User] = append(suspects[r.User], r)
		}
	}

	count, claims := h.beyondInEach(suspects, limit)
	switch {
	case count == 0:
		return Violation{}
	case limit == 1 && units(claims) == 2 && len(claims) == 2:
		return witness(count, fmt.Sprintf("user %s was granted both claim %d and claim %d", claims[0].User, claims[0].ID, claims[1].ID), claims...)
	}
	last := claims[len(claims)-1]
	return witness(count, fmt.Sprintf("user %s held %s units with claim %d, and the limit is %s",
		last.User, humanize.Comma(units(claims)), last.ID, humanize.Comma(limit)), claims[max(len(claims)-2*nearEach, 0):]...)
}

// sharedGrants counts each value, such as a seat, as a stock of one.
func (s *shelf) sharedGrants(h holdings) Violation {
	holders := map[string][]scenarios.Record{}
	for _, r := range h.grants {
		for value := range strings.Lines(r.Unique) {
			r.Unique, r.Quantity = strings.TrimSuffix(value, "\n"), 0
			holders[r.Unique] = append(holders[r.Unique], r)
		}
	}

	count, claims := h.beyondInEach(holders, 1)
	if count == 0 {
		return Violation{}
	}
	value := claims[0].Unique
	if s.mask != nil {
		value = s.mask(value)
	}
	return witness(count, fmt.Sprintf("%s and %s both hold %.60q", name(claims[0]), name(claims[1]), value), claims...)
}

// beyondInEach adds up how far each group of grants went beyond most. It returns the
// earliest case, in order of start.
func (h holdings) beyondInEach(groups map[string][]scenarios.Record, most int64) (count int64, claims []scenarios.Record) {
	var earliest string
	for key, grants := range groups {
		excess, together := h.beyond(grants, most)
		if excess == 0 {
			continue
		}
		slices.SortFunc(together, byStart)
		if count == 0 || cmp.Or(byStart(together[len(together)-1], claims[len(claims)-1]), strings.Compare(key, earliest)) < 0 {
			earliest, claims = key, together
		}
		count += excess
	}
	return count, claims
}
