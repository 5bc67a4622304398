package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"seckill/scenarios"
)

// Finish applies the rules. The audit is nil if there is none. It may be called again with another.
func (c *Checker) Finish(audit *scenarios.Audit) Findings {
	if s := c.shelves[""]; s != nil && s.packed.count > 0 {
		if f, isAllWell := c.finishPacked(s, audit); isAllWell {
			return f
		}
		s.unpack()
	}
	return c.finishWhole(audit)
}

// finishWhole leaves the packed winners out.
func (c *Checker) finishWhole(audit *scenarios.Audit) Findings {
	shelves, overlap := c.finishShelves(), c.overlap.clone()
	var parts []Findings
	var all []holdings
	for _, s := range shelves {
		own := c.auditOf(s, audit)
		// Beside an audit that is not its own, a guess at its unknown claims could contradict that.
		h, settled, couldHide := s.settle(own, s.canSettleExactly() && (own != nil || audit == nil))
		for _, r := range settled {
			if r.Outcome == scenarios.Unknown { // the others are there already
				r.Outcome = scenarios.Granted
				overlap.add(&r)
			}
		}
		parts, all = append(parts, s.finish(h, own, couldHide)), append(all, h)
	}

	f := Sum(parts...)
	if audit != nil && audit.Items == nil && len(shelves) > 1 {
		c.auditTogether(&f, shelves, all, *audit)
	}
	c.addWholeSale(&f, shelves, all)
	overlap.finish(&f.Tested)
	f.Outcomes, f.ConflictWasEither = c.outcomes, c.readsConflictAsEither()
	return f
}

// finishShelves returns a copy of each, in alphabetical order.
func (c *Checker) finishShelves() (shelves []*shelf) {
	if c.sale.Items != nil || len(c.shelves) == 0 {
		for _, item := range c.sale.ItemNames() {
			c.shelfOf(item)
		}
	}
	for _, item := range slices.Sorted(maps.Keys(c.shelves)) {
		s := c.shelves[item].clone()
		s.doubt, s.mask = c.doubt, c.mask
		if c.readsConflictAsEither() {
			s.readConflictAsEither()
		}
		s.backdateOrders()
		s.doubtQuantities()
		s.learnFates(c.cancels)
		shelves = append(shelves, s)
	}
	return shelves
}

// auditOf returns an item's own part of the audit, or nil if it has none.
func (c *Checker) auditOf(s *shelf, audit *scenarios.Audit) *scenarios.Audit {
	if audit == nil || len(c.shelves) == 1 && (s.item == "" || audit.Items == nil) {
		return audit
	}
	if audit.Items == nil {
		return nil
	}
	own, listed := audit.Items[s.item]
	if !listed && audit.Holders != nil { // as GROUP BY leaves out an item that nobody holds
		own.Holders = map[string]int64{}
	}
	return &own
}

// finish applies the rules to one item.
func (s *shelf) finish(h holdings, audit *scenarios.Audit, couldHide bool) Findings {
	f := Findings{Outcomes: s.outcomes, SharedOrders: s.sharesOrders(), Violations: s.violations(h, audit)}
	if s.sale.HasStock() {
		f.Violations[scenarios.Undersells], f.Reserved = s.undersells(h)
		undersold := f.Violations[scenarios.Undersells].Count > 0
		f.Tested.StockRanOut = s.ranOut(h, undersold)
		f.Tested.RanOutAgain = f.Tested.StockRanOut
		if len(s.fates) > 0 {
			f.Tested.RanOutAgain = f.Tested.StockRanOut && s.demand.LastUnmet > s.lastCancel()
			f.Tested.SoldWhatCameBack = f.Tested.RanOutAgain
			f.Tested.StockRanOut = f.Tested.StockRanOut || s.demand.Unmet > 0
		}
		f.Tested.StockContested = (f.Tested.StockRanOut || s.item == "") && s.usersContended(h.grants)
		if f.Tested.RanOutAgain && s.lastUnitWasContested(h.grants) {
			f.Tested.ContestedSellOuts = 1
		}
	}
	if s.sale.HasLimit() {
		doubled := f.Violations[scenarios.DoubleGrants].Count > 0
		f.Tested.RepeatDecided = doubled || s.winnerWasRefused(h)
		if doubled {
			f.LikelyLimit = s.likelyLimit()
		}
	}
	s.testPlanned(h, &f.Tested)
	s.countUntold(h, &f)
	if couldHide {
		f.Unsettled = max(len(s.unknown), h.unsure())
	}
	if s.sale.Unique {
		f.Unnamed = len(slices.DeleteFunc(slices.Clone(s.grants), func(r scenarios.Record) bool { return r.Unique != "" }))
		f.Unsettled = max(f.Unsettled, len(h.possible())-len(s.grants)) // no reply says what these hold
	}

	if s.outcomes[scenarios.Queued] > 0 {
		f.NoneRefused, f.NoneGranted = s.outcomes.Refusals() == 0, len(s.grants) == 0
		f.HoldersUnknown = s.sale.HasLimit() && (audit == nil || audit.Holders == nil)
		if audit != nil && len(s.fates) == 0 {
			f.QueueShortfall = max(s.takenSoFar(nil).Likely-audit.Issued, 0)
		}
	}
	addNearby(f.Violations, h.grants)
	s.addItem(&f, h)
	return f
}

// countUntold counts the claims whose replies may have kept a grant from its user.
func (s *shelf) countUntold(h holdings, f *Findings) {
	for _, r := range s.unknown {
		if r.Outcome == scenarios.Shed {
			f.MaybeApplied++
		}
	}
	for _, r := range h.grants {
		if r.Outcome == scenarios.Unknown || r.Outcome == scenarios.Shed {
			f.UntoldWinners++
		}
	}
}

func (s *shelf) violations(h holdings, audit *scenarios.Audit) map[scenarios.Rule]Violation {
	found := map[scenarios.Rule]Violation{scenarios.FalseRefusals: s.falseRefusals(h)}
	if s.sale.HasStock() {
		found[scenarios.Oversells] = s.oversells(h)
	}
	// Most sales have one grant for each winner, and are then spared a count for each user.
	oneEach := len(s.holders) == len(s.grants) && len(h.possible()) == len(s.grants) && len(s.fates) == 0
	if s.sale.HasLimit() {
		found[scenarios.DoubleGrants] = Violation{}
		if !oneEach || s.demand.Largest > s.sale.Allowance() {
			found[scenarios.DoubleGrants] = s.doubleGrants(h)
		}
	}
	if s.sale.Unique {
		found[scenarios.SharedGrants] = s.sharedGrants(h)
	}
	switch {
	case audit == nil:
	case oneEach && matches(s.grants, *audit):
		found[scenarios.LostGrants], found[scenarios.PhantomGrants] = Violation{}, Violation{}
	default:
		found[scenarios.LostGrants] = lostGrants(h.kept(s.grants), *audit)
		found[scenarios.PhantomGrants] = phantomGrants(h.possibleAtEnd(), *audit)
	}
	return found
}

// addItem gives the findings their item's figures, and has each witness name it.
func (s *shelf) addItem(f *Findings, h holdings) {
	item := Item{
		Name: s.item, Stock: s.sale.Stock, Claims: s.outcomes.Total(), Granted: units(s.grants),
		SoldOut: f.Tested.StockRanOut, Violations: map[scenarios.Rule]int64{},
	}
	for _, r := range s.grants {
		if h.possibleUntil(r) != never {
			item.Cancelled += r.Units()
		}
	}
	for rule, v := range f.Violations {
		if v.Count > 0 && s.item != "" {
			item.Violations[rule] = v.Count
			v.Item, v.Detail = s.item, "of item "+s.item+", "+v.Detail
			f.Violations[rule] = v
		}
	}
	f.Items, f.Tested.Cancelled = []Item{item}, item.Cancelled > 0
}

// auditTogether compares the totals of an audit that is not by item.
func (c *Checker) auditTogether(f *Findings, shelves []*shelf, all []holdings, audit scenarios.Audit) {
	var kept, possible []scenarios.Record
	for i, h := range all {
		kept = append(kept, h.kept(shelves[i].grants)...)
		possible = append(possible, h.possibleAtEnd()...)
	}
	f.Violations[scenarios.LostGrants] = lostGrants(kept, audit)
	f.Violations[scenarios.PhantomGrants] = phantomGrants(possible, audit)

	// Unknown claims that it cannot settle may still be too many for the whole stock.
	excess := min(audit.Issued, units(possible)) - c.sale.Stock
	if c.sale.HasStock() && excess > f.Violations[scenarios.Oversells].Count {
		f.Violations[scenarios.Oversells] = Violation{Count: excess, Detail: fmt.Sprintf("the store counts %s issued from a stock of %s",
			humanize.Comma(audit.Issued), humanize.Comma(c.sale.Stock))}
	}
}

// addWholeSale adds what does not depend on the item.
func (c *Checker) addWholeSale(f *Findings, shelves []*shelf, all []holdings) {
	grants, users := all[0].grants, newDemand()
	changes := all[0].surely(shelves[0].grants)
	for i, s := range shelves {
		if i > 0 {
			grants, changes = append(grants, all[i].grants...), append(changes, all[i].surely(s.grants)...)
		}
		for _, user := range s.demand.Users {
			users.addUser(user)
		}
	}

	f.Curve, f.Tested.GrantsOverlapped = curve(changes, c.sale), mostlyOverlap(inOrderOfSending(grants))
	f.Anonymous = slices.Equal(users.Users, []string{""})
}

// FinishPart is Finish for a history that lacks lines. The audit settles nothing there,
// since a missing grant could explain any part of it. It is only searched for the grants that were replied.
func (c *Checker) FinishPart(audit *scenarios.Audit) Findings {
	f := c.Finish(nil)
	if audit != nil {
		f.Violations[scenarios.LostGrants] = lostGrants(slices.Collect(c.Grants()), *audit)
	}
	return f
}
