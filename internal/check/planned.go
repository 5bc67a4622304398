package check

import (
	"slices"

	"seckill/scenarios"
)

// Whether the tests that a plan set out to make were made. A claim's role only says where to look.

// testPlanned adds them to the item's other tests.
func (s *shelf) testPlanned(h holdings, tested *Tested) {
	if len(s.planned) == 0 {
		return
	}
	stock := s.stockOver(h)
	if s.sale.HasStock() {
		tested.LastCouponRaced = s.lastCouponWasRaced(h, stock)
	}
	if tested.LastCouponRaced && tested.RanOutAgain { // even if a lock turned every rival away
		tested.StockContested, tested.ContestedSellOuts = true, 1
	}

	if s.sale.Partial { // the grants include those that only the audit shows
		tested.MetARemainder = slices.ContainsFunc(s.planned, stock.wasTooLittleFor) || slices.ContainsFunc(h.grants, stock.wasTooLittleFor)
	}

	own := s.grantsOfLoneUsers(h)
	for _, r := range s.planned {
		if r.Role != scenarios.Alone || !answered(r.Outcome) {
			continue
		}
		surelyLeft, mostLeft := stock.leftFor(r)
		held := heldBefore(own[r.User], r)
		isPastLimit := s.sale.HasLimit() && held+r.Asked() > s.sale.Allowance()
		switch {
		case isPastLimit && (!s.sale.HasStock() || surelyLeft >= r.Asked()):
			tested.LaterRepeat = tested.LaterRepeat || held > 0
			tested.Straddled = tested.Straddled || held < s.sale.Allowance()
		case !isPastLimit && s.sale.HasStock() && surelyLeft > 0 && mostLeft < r.Asked():
			tested.MetARemainder = true
		}
	}
}

// stockLevels is how an item's stock ran down.
type stockLevels struct {
	stock            int64
	surely, possibly levels
}

// stockOver leaves out the queued claims that the audit does not show as granted.
func (s *shelf) stockOver(h holdings) stockLevels {
	if !s.sale.HasStock() {
		return stockLevels{surely: newLevels(nil), possibly: newLevels(nil)}
	}
	h.maybe = slices.DeleteFunc(slices.Clone(h.maybe), func(r scenarios.Record) bool { return r.Outcome == scenarios.Queued })
	return stockLevels{s.sale.Stock, newLevels(h.surely(h.grants)), newLevels(h.possibly())}
}

// leftFor bounds the stock that a claim can have found.
func (l stockLevels) leftFor(r scenarios.Record) (least, most int64) {
	return l.stock - l.possibly.highest(r.Start, r.End), l.stock - l.surely.highest(sent(r), sent(r))
}

// wasTooLittleFor reports whether a claim of a crowd found some stock, and less than it asked for.
func (l stockLevels) wasTooLittleFor(r scenarios.Record) bool {
	if !r.Role.IsCrowd() {
		return false
	}
	least, most := l.leftFor(r)
	if r.Withheld > 0 {
		return least < r.Asked()
	}
	return answered(r.Outcome) && least > 0 && most < r.Asked()
}

// lastCouponWasRaced reports whether a winner and a rival were in flight together, both sent when only one could be granted.
func (s *shelf) lastCouponWasRaced(h holdings, stock stockLevels) bool {
	isForTheLast := func(r scenarios.Record) bool {
		_, mostLeft := stock.leftFor(r)
		return r.Role.IsCrowd() && mostLeft < 2*r.Asked()
	}
	for _, winner := range h.grants {
		if !winner.Role.IsCrowd() || !isForTheLast(winner) {
			continue
		}
		isRival := func(r scenarios.Record) bool {
			isAnother := r.ID != winner.ID && (r.User != winner.User || !s.demand.severalUsers())
			overlaps := sent(r) < winner.End && sent(winner) < r.End
			gotIn := r.Outcome != scenarios.Failed && (r.Outcome != scenarios.Shed || r.Role == scenarios.InRestedCrowd)
			return isAnother && overlaps && gotIn && isForTheLast(r)
		}
		if slices.ContainsFunc(s.planned, isRival) {
			return true
		}
	}
	return false
}

// grantsOfLoneUsers has the uncancelled grants of each user who made a claim alone.
func (s *shelf) grantsOfLoneUsers(h holdings) map[string][]scenarios.Record {
	own := map[string][]scenarios.Record{}
	for _, r := range s.planned {
		if r.Role == scenarios.Alone && s.sale.HasLimit() {
			own[r.User] = nil
		}
	}
	for _, r := range h.kept(h.grants) {
		if grants, isLone := own[r.User]; isLone {
			own[r.User] = append(grants, r)
		}
	}
	return own
}

// heldBefore is the units of the grants that had ended when a claim began.
func heldBefore(grants []scenarios.Record, claim scenarios.Record) (held int64) {
	for _, r := range grants {
		if r.End <= claim.Start && r.ID != claim.ID {
			held += r.Units()
		}
	}
	return held
}
