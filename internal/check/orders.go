package check

import (
	"cmp"
	"slices"

	"seckill/scenarios"
)

// order is one coupon that several replies may name. The user is part of it, so
// that a race which hands two users the same number still counts as two grants.
type order struct{ User, ID string }

// repeats reports whether an earlier record named the same order. Any of them
// can be the claim that won it, so the one that began first stands for all.
func (s *shelf) repeats(r scenarios.Record) bool {
	if r.GrantID == "" {
		return false
	}
	key := order{r.User, r.GrantID}
	if s.sale.StockCanReturn() || s.sale.Units().Most > 1 {
		s.named[key] = append(s.named[key], r)
	}
	first, known := s.orders[key]
	if known {
		s.demand.NamedAgain = true
		s.demand.addRepeat(&scenarios.Record{Start: max(first.Start, r.Start), Outcome: scenarios.AlreadyClaimed})
	}
	if !known || byStart(r, first) < 0 {
		s.orders[key] = r
	}
	return known
}

// earliest returns the record that stands for a grant.
func (s *shelf) earliest(r scenarios.Record) scenarios.Record {
	if r.GrantID == "" {
		return r
	}
	return s.orders[order{r.User, r.GrantID}]
}

// backdateOrders moves each named grant to the earliest claim that can have won
// it. That may be an unknown one, whose order a later click then saw.
func (s *shelf) backdateOrders() {
	if len(s.orders) == 0 {
		return
	}
	firstUnknown := map[string]scenarios.Record{}
	for _, r := range s.unknown {
		if first, ok := firstUnknown[r.User]; !ok || r.Start < first.Start {
			firstUnknown[r.User] = r
		}
	}
	for i, r := range s.grants {
		if r.GrantID == "" {
			continue
		}
		r = s.earliest(r)
		if unknown, ok := firstUnknown[r.User]; ok {
			r.Start = min(r.Start, unknown.Start)
		}
		s.grants[i] = r
	}
}

// doubtQuantities is for an order whose claims asked for different quantities. Any of them that began before
// the first had ended can have won it, so it is sure only of the smallest, and the rest of the largest is unknown.
func (s *shelf) doubtQuantities() {
	byUnits := func(a, b scenarios.Record) int { return cmp.Compare(a.Units(), b.Units()) }
	for i, grant := range s.grants {
		replies := s.named[order{grant.User, grant.GrantID}]
		if len(replies) < 2 {
			continue
		}
		firstEnd := slices.MinFunc(replies, byEnd).End
		replies = slices.DeleteFunc(slices.Clone(replies), func(r scenarios.Record) bool { return !s.mayFollow(firstEnd, r.Start) })
		least, most := slices.MinFunc(replies, byUnits), slices.MaxFunc(replies, byUnits)
		if rest := most.Units() - least.Units(); rest > 0 {
			s.grants[i].Quantity = least.Quantity
			grant.Quantity, grant.Outcome = rest, scenarios.Unknown
			s.unknown = append(s.unknown, grant)
		}
	}
}

// doubtRepurchase is for an order that was named again after its cancel began. That is a late
// copy of the old reply, or a new grant under the old name, so it counts as an unknown claim.
func (s *shelf) doubtRepurchase(grant scenarios.Record, clicks []Cancel) {
	replies := s.named[order{grant.User, grant.GrantID}]
	late := slices.DeleteFunc(slices.Clone(replies), func(r scenarios.Record) bool { return !s.mayFollow(r.End, s.fates[grant.ID].cancelled) })
	others := slices.DeleteFunc(slices.Clone(replies), func(r scenarios.Record) bool { return r.ID == grant.ID })
	if len(late) == 0 || len(others) == 0 {
		return
	}

	again := slices.MinFunc(late, byStart)
	again.Outcome, again.GrantID = scenarios.Unknown, ""
	for _, r := range late {
		again.Quantity = max(again.Quantity, r.Quantity)
	}
	if again.ID == grant.ID { // that number has the first grant's fate
		again.ID = slices.MinFunc(others, byStart).ID
	}
	s.unknown = append(s.unknown, again)

	cancelledTwice := slices.ContainsFunc(clicks, func(click Cancel) bool { return click.Of != clicks[0].Of })
	if cancelledTwice { // an audit then shows nothing of it
		s.fates[again.ID] = fate{cancelled: again.Start, released: never}
	}
}

// sharesOrders reports whether grants were taken for one by a name that two users were given.
func (s *shelf) sharesOrders() bool {
	if !s.demand.NamedAgain {
		return false
	}
	ids := map[string]bool{}
	for o := range s.orders {
		ids[o.ID] = true
	}
	return len(ids) < len(s.orders)
}
