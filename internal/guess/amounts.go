package guess

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"seckill/internal/check"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Whether each grant gave all the units that it was asked for.

// amounts is the units that some grants gave, by claim. The others gave all.
type amounts map[int64]int64

var likeAnAmount = regexp.MustCompile(`(?i)paid|amount|quantity|qty|units|granted|added|applied|redeemed|charged|debited|filled|allocated|tickets|seats`)

// mayBePartial looks for a field of the replies that has less than the quantity in some grants.
func mayBePartial(s Sale, _ check.Findings) *Doubt {
	fields := map[string]amounts{}
	for _, sample := range s.Samples {
		for _, amount := range sample.Amounts {
			if fields[amount.Field] == nil {
				fields[amount.Field] = amounts{}
			}
			fields[amount.Field][sample.Claim] = amount.Units
		}
	}

	// The field that most grants have comes first, and then one that is within another.
	likelier := func(a, b string) int { return cmp.Or(len(fields[b])-len(fields[a]), len(b)-len(a), cmp.Compare(a, b)) }
	for _, field := range slices.SortedFunc(maps.Keys(fields), likelier) {
		given := fields[field]
		if (likeAnAmount.MatchString(field) || given.followsTheQuantity(s)) && given.fillsALimit(s) {
			return &Doubt{About: Partial, IfSo: []Flag{{"granted-units", field}}, apply: given.count}
		}
	}
	return nil
}

// mayBeCutShort is for replies with no such field. It asks whether the audit shows just what would fit.
func mayBeCutShort(s Sale, found check.Findings) *Doubt {
	isService := slices.ContainsFunc(slices.Collect(maps.Values(s.Kinds)), func(r *load.Reply) bool { return r.Status != 0 })
	mayBeCut := s.Terms.Units().Most > 1 && !s.Terms.Partial
	if !isService || !mayBeCut || s.Audit == nil || found.Violations[scenarios.LostGrants].Count == 0 {
		return nil
	}
	given := s.cutToFit()
	if !given.fillsALimit(s) {
		return nil
	}
	left := s.Check(s.Checker.Reread(given.count))
	if left.IsAnyViolated() {
		return nil
	}
	return &Doubt{About: CutShort, apply: given.count}
}

// cutToFit takes what a user or an item has too much of from its largest grant, if that leaves it a unit.
func (s Sale) cutToFit() amounts {
	given := amounts{}
	ofHolder, ofItem := given.totals(s)
	grants := slices.SortedFunc(s.Checker.Grants(), func(a, b scenarios.Record) int { return cmp.Compare(b.Units(), a.Units()) })
	cut := func(r scenarios.Record, excess int64) {
		if 0 < excess && excess < given.of(r) {
			given[r.ID] = given.of(r) - excess
			ofHolder[holderOf(r)] -= excess
			ofItem[r.Item] -= excess
		}
	}

	for _, r := range grants {
		holders := s.Audit.Holders
		if ofThisItem, isByItem := s.Audit.Items[r.Item]; isByItem {
			holders = ofThisItem.Holders
		}
		switch {
		case holders != nil:
			cut(r, ofHolder[holderOf(r)]-holders[r.User])
		case s.Terms.HasLimit():
			cut(r, ofHolder[holderOf(r)]-s.Terms.Allowance())
		}
	}
	if s.Terms.HasStock() {
		for _, r := range grants {
			cut(r, ofItem[r.Item]-s.Terms.Of(r.Item).Stock)
		}
	}
	return given
}

type holder struct{ user, item string }

func holderOf(r scenarios.Record) holder { return holder{r.User, r.Item} }

func (a amounts) of(grant scenarios.Record) int64 {
	if units, isGiven := a[grant.ID]; isGiven {
		return units
	}
	return grant.Units()
}

func (a amounts) totals(s Sale) (ofHolder map[holder]int64, ofItem map[string]int64) {
	ofHolder, ofItem = map[holder]int64{}, map[string]int64{}
	for r := range s.Checker.Grants() {
		ofHolder[holderOf(r)] += a.of(r)
		ofItem[r.Item] += a.of(r)
	}
	return ofHolder, ofItem
}

// followsTheQuantity vouches for a field whose name does not. It must be in every grant of several
// units, and have the whole quantity in many, and in at least half of them.
func (a amounts) followsTheQuantity(s Sale) bool {
	var whole, partial int
	for r := range s.Checker.Grants() {
		units, isGiven := a[r.ID]
		switch {
		case r.Units() == 1:
		case !isGiven:
			return false
		case units == r.Units():
			whole++
		case units > 0:
			partial++
		}
	}
	return whole >= max(partial, manyUnits)
}

// fillsALimit reports whether there are partial grants, and each fills its user's limit
// or its item's stock. Nothing else would cut one short.
func (a amounts) fillsALimit(s Sale) (isAny bool) {
	ofHolder, ofItem := a.totals(s)
	for r := range s.Checker.Grants() {
		if units := a.of(r); units == 0 || units == r.Units() {
			continue
		}
		isAtLimit := s.Terms.HasLimit() && ofHolder[holderOf(r)] >= s.Terms.Allowance()
		isSoldOut := s.Terms.HasStock() && ofItem[r.Item] >= s.Terms.Of(r.Item).Stock
		if !isAtLimit && !isSoldOut {
			return false
		}
		isAny = true
	}
	return isAny
}

// count takes a grant of no units as shed, since that accuses nobody.
func (a amounts) count(r *scenarios.Record) {
	switch units := a.of(*r); {
	case r.Outcome != scenarios.Granted || units == r.Units():
	case units == 0:
		r.Outcome = scenarios.Shed
	default:
		r.Quantity, r.Withheld = units, r.Units()-units
	}
}
