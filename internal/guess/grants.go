package guess

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"seckill/internal/check"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Whether each 2xx is a grant.

// manyUnits is enough for a value that is repeated to be a code, and no id.
const manyUnits = 8

func mayBeQueued(s Sale, _ check.Findings) *Doubt {
	waiting, others := s.defaultGrants().split(func(k kind) bool { return k.Has(load.Waiting) && !k.SaysNo() })
	if len(waiting) == 0 {
		return nil
	}
	return &Doubt{
		About: Queued, IfSo: waiting.flags("queued", others, load.Waiting), IfNot: slices.Concat(waiting, others).byStatus("granted"),
		apply: waiting.countAs(scenarios.Queued),
	}
}

func mayBeNoGrant(s Sale, found check.Findings) *Doubt {
	all, expected := s.defaultGrants(), s.expectedUnits()
	refusals, grants := all.split(all.saysNo)
	if len(refusals) == 0 || grants.units() > 2*expected { // the words and the usual codes do not explain the sale
		if likeliest, ok := s.likeliestGrants(all, expected, found.Outcomes); ok {
			grants, refusals = likeliest.grants, likeliest.others
		}
	}
	if len(refusals) == 0 {
		return nil
	}

	doubt := noGrants(grants, refusals)
	if len(grants) == 0 && all.units() == s.grantedUnits() {
		doubt.About = AllNo
	}
	return doubt
}

// noGrants counts the refusals as shed, since that accuses nobody.
func noGrants(grants, refusals kinds) *Doubt {
	return &Doubt{
		About: NoGrant, IfSo: flagsFor(grants, refusals), IfNot: slices.Concat(grants, refusals).byStatus("granted"),
		apply: refusals.countAs(scenarios.Shed),
	}
}

// saysNo reports whether one of the kinds has the words or the code of a refusal.
func (all kinds) saysNo(k kind) bool {
	isSaidByAll := !slices.ContainsFunc(all, func(other kind) bool { return !other.SaysNo() })
	if k.SaysNo() {
		return !isSaidByAll || !k.Has(load.Yes)
	}
	return slices.ContainsFunc(k.Marks, func(mark load.Mark) bool {
		if mark.Sense != load.Code {
			return false
		}
		isYes := func(m load.Mark) bool { return m.Field == mark.Field && m.Sense == load.Yes }
		othersSayYes := slices.ContainsFunc(all, func(other kind) bool { return slices.ContainsFunc(other.Marks, isYes) })
		isLoneError := len(all) == 1 && k.units > 1 && !k.Has(load.Yes) && !strings.HasSuffix(mark.Condition, "=1")
		return othersSayYes || isLoneError
	})
}

// counters matches the fields whose few values count something.
var counters = regexp.MustCompile(`(?i)(^|[^s])count|held|total|qty|quantity|remain|left|balance|stock`)

// division is one way to tell the grants from the other kinds, by a mark or by its field.
type division struct {
	grants, others kinds
	by             load.Mark
}

// divisions has the grants either share a mark, or differ in a field where the others repeat a few values.
func (all kinds) divisions() (found []division) {
	tried, repeated := map[string]bool{}, map[string][]load.Mark{}
	for _, k := range all {
		for _, mark := range k.Marks {
			if tried[mark.Condition] {
				continue
			}
			tried[mark.Condition] = true
			grants, others := all.meeting(mark)
			found = append(found, division{grants, others, mark})
			if grants.units() >= manyUnits && !isPresence(mark) && !mark.Data {
				repeated[mark.Field] = append(repeated[mark.Field], mark)
			}
		}
	}
	for _, field := range slices.Sorted(maps.Keys(repeated)) {
		others, grants := all.split(func(k kind) bool { return slices.ContainsFunc(repeated[field], k.meets) })
		found = append(found, division{grants, others, repeated[field][0]})
	}
	return found
}

// likeliestGrants goes by the numbers, for replies in any language. It looks for about as many units as a correct sale grants.
func (s Sale) likeliestGrants(all kinds, expected int64, outcomes check.Outcomes) (best division, found bool) {
	lacksSoldOut := s.Terms.HasStock() && outcomes[scenarios.SoldOut] == 0
	lacksRepeat := s.Terms.HasLimit() && outcomes[scenarios.AlreadyClaimed] == 0
	if !lacksSoldOut && !lacksRepeat { // its refusals are all accounted for
		return best, false
	}

	distance := func(d division) int64 { return max(d.grants.units()-expected, expected-d.grants.units()) }
	for _, d := range all.divisions() {
		units := d.grants.units()
		isNear := units*10 >= expected*9 && (units <= 2*expected || s.Terms.Cancels()) && !counters.MatchString(d.by.Field)
		isAudited := s.Audit != nil && units == expected
		isPossible := units > 0 && (d.by.Telling || isNear || isAudited) && d.others.units() >= manyUnits && !slices.ContainsFunc(d.grants, kind.SaysNo)
		if isPossible && (!found || distance(d) < distance(best)) {
			best, found = d, true
		}
	}
	return best, found
}

// expectedUnits is about how many a correct service grants.
func (s Sale) expectedUnits() int64 {
	if s.Audit != nil {
		return s.Audit.Issued
	}
	users := map[string]bool{}
	for r := range s.Checker.Grants() {
		users[r.User] = true
	}
	withinLimits := int64(len(users)) * s.Terms.MostHeld()
	switch {
	case !s.Terms.HasStock():
		return withinLimits
	case !s.Terms.HasLimit():
		return s.Terms.Stock
	}
	return min(withinLimits, s.Terms.Stock)
}

func (s Sale) grantedUnits() (units int64) {
	for r := range s.Checker.Grants() {
		units += r.Units()
	}
	return units
}

// flagsFor gives each kind its meaning.
func flagsFor(grants, others kinds) []Flag {
	busy, refusals := others.split(func(k kind) bool { return k.Has(load.Busy) })
	granted := grants.flags("granted", others, load.Yes)
	refused := refusals.flags("refused", slices.Concat(grants, busy), load.No, load.Code)

	if refused == nil && len(refusals) > 0 && len(granted) == 1 { // they only lack what a grant has
		field, _, _ := strings.Cut(granted[0].Value, "!=")
		if field != granted[0].Value {
			refused = []Flag{{"refused", `body!~"` + field[strings.LastIndex(field, ".")+1:] + `":`}}
		}
	}
	return slices.Concat(granted, refused, busy.flags("shed", slices.Concat(grants, refusals), load.Busy))
}
