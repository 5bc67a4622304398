package check

import (
	"maps"
	"slices"

	"seckill/scenarios"
)

// Where claims are for several units, or grants are cancelled, no one reading of the
// unknown claims is the kindest. Those that the audit does not settle stay possibly held.

// settle reads the shelf's unknown claims and cancels. The audit is the item's own, or nil.
// It also returns the unknown claims that count as granted, and whether the unsettled
// ones could hide a violation.
func (s *shelf) settle(audit *scenarios.Audit, exactly bool) (h holdings, settled []scenarios.Record, couldHide bool) {
	slices.SortFunc(s.grants, byStart)
	slices.SortFunc(s.unknown, byStart)
	h = holdings{grants: s.grants, fates: s.fates, doubt: s.doubt}
	switch {
	case len(s.unknown) == 0:
	case exactly:
		settled, couldHide = s.settleExactly(audit)
	case audit == nil:
		h.maybe = s.unknown
	default:
		settled, h.maybe = s.settleInUnits(h, *audit)
	}

	if len(settled) > 0 {
		h.grants = slices.Concat(s.grants, settled)
		slices.SortFunc(h.grants, byStart)
	}
	s.reserveUnsettled(settled)
	return h, settled, couldHide || s.couldHide(h, audit)
}

// settleInUnits compares the audit with the replies: for each user if it names
// the holders, and otherwise for all of them together.
func (s *shelf) settleInUnits(h holdings, audit scenarios.Audit) (granted, maybe []scenarios.Record) {
	issued, groupOf := audit.Holders, func(r scenarios.Record) string { return r.User }
	if audit.Holders == nil {
		issued, groupOf = map[string]int64{"": audit.Issued}, func(scenarios.Record) string { return "" }
	}
	sum := func(records []scenarios.Record) map[string]int64 {
		sums := map[string]int64{}
		for _, r := range records {
			sums[groupOf(r)] += r.Units()
		}
		return sums
	}

	// An unknown claim that was cancelled leaves no trace in the audit.
	open := h.kept(s.unknown)
	h.maybe = slices.DeleteFunc(slices.Clone(s.unknown), func(r scenarios.Record) bool { return h.sureUntil(r) == never })
	sure, explained, unknown := sum(h.kept(s.grants)), sum(h.possibleAtEnd()), sum(open)
	// A count cannot say whose its units are, so under a limit it settles all or none.
	canPick := audit.Holders != nil || !s.sale.HasLimit()

	maybe, afterCancels := h.maybe, s.lastCancel()+1
	for _, r := range open {
		group := groupOf(r)
		extra := issued[group] - explained[group]
		// The last unknown claim has the rest, if a grant may be for fewer units than it asked for.
		if isLast := unknown[group] == r.Units(); s.sale.Partial && isLast && extra > 0 && extra < r.Units() {
			unknown[group], r.Quantity, r.Withheld = extra, extra, r.Units()-extra
		}
		switch {
		case issued[group] == sure[group]:
		case extra >= unknown[group] || canPick && extra >= r.Units():
			explained[group] += r.Units()
			unknown[group] -= r.Units()
			r.End = max(r.End, afterCancels) // only the audit shows it held
			granted = append(granted, r)
		default:
			maybe = append(maybe, r)
		}
	}
	return granted, maybe
}

// unsure is how many claims may or may not hold their units at the end.
func (h holdings) unsure() (n int) {
	for _, f := range h.fates {
		if f.released == never {
			n++
		}
	}
	return n + len(h.maybe)
}

// couldHide tries the two harshest readings: that all the unsure units are held, and that none is.
func (s *shelf) couldHide(h holdings, audit *scenarios.Audit) bool {
	if h.unsure() == 0 {
		return false
	}
	all := holdings{grants: h.possible(), fates: maps.Clone(h.fates), doubt: h.doubt}
	none := holdings{grants: h.grants, fates: maps.Clone(h.fates), doubt: h.doubt}
	for id, f := range h.fates {
		if f.released == never {
			delete(all.fates, id)
			none.fates[id] = fate{cancelled: f.cancelled, released: f.cancelled}
		}
	}

	stockAudited := audit != nil && audit.Issued <= s.sale.Stock
	limitAudited := audit != nil && audit.Holders != nil &&
		!slices.ContainsFunc(slices.Collect(maps.Values(audit.Holders)), func(held int64) bool { return held > s.sale.Allowance() })
	switch {
	case s.sale.HasStock() && !stockAudited && s.oversells(all).Count > 0:
		return true
	case s.sale.HasLimit() && !limitAudited && s.doubleGrants(all).Count > 0:
		return true
	}
	return s.falseRefusals(none).Count > s.falseRefusals(h).Count
}
