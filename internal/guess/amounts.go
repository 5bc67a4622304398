package guess

import (
	"maps"
	"slices"

	"seckill/internal/check"
	"seckill/scenarios"
)

// Whether each grant gave all the units that it was asked for.

// amounts is the units that one field gives, by claim.
type amounts map[int64]int64

// mayBePartial looks for a field that has the quantity in some grants, and less in others.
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

	for _, field := range slices.Sorted(maps.Keys(fields)) {
		given := fields[field]
		if given.fits(s) {
			return &Doubt{About: Partial, IfSo: []Flag{{"granted-units", field}}, apply: given.count}
		}
	}
	return nil
}

// fits reports whether the field reads as the units given. At most half of the grants are then partial,
// and each of those fills its user's limit or its item's stock, since nothing else would cut it short.
func (a amounts) fits(s Sale) bool {
	type holder struct{ user, item string }
	ofHolder, ofItem := map[holder]int64{}, map[string]int64{}
	var partial []holder
	whole := 0
	for r := range s.Checker.Grants() {
		units, isGiven := a[r.ID]
		switch {
		case !isGiven && r.Units() > 1:
			return false
		case !isGiven:
			units = 1
		case units == r.Units():
			whole++
		case units > 0:
			partial = append(partial, holder{r.User, r.Item})
		}
		ofHolder[holder{r.User, r.Item}] += units
		ofItem[r.Item] += units
	}

	hadRoom := func(h holder) bool {
		isAtLimit := s.Terms.HasLimit() && ofHolder[h] >= s.Terms.Allowance()
		isSoldOut := s.Terms.HasStock() && ofItem[h.item] >= s.Terms.Of(h.item).Stock
		return !isAtLimit && !isSoldOut
	}
	return len(partial) > 0 && len(partial) <= whole && !slices.ContainsFunc(partial, hadRoom)
}

// count takes a grant of no units as shed, since that accuses nobody.
func (a amounts) count(r *scenarios.Record) {
	units, isGiven := a[r.ID]
	switch {
	case !isGiven || r.Outcome != scenarios.Granted:
	case units == 0:
		r.Outcome = scenarios.Shed
	default:
		r.Quantity, r.Withheld = units, r.Units()-units
	}
}
