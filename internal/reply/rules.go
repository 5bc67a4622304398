package reply

import (
	"cmp"
	"slices"

	"seckill/scenarios"
)

// Rules says which reply is which outcome.
type Rules struct {
	source   Source
	given    []rule
	replaced [scenarios.Failed + 1]bool
	queued   []Condition
}

type rule struct {
	when    Condition
	outcome scenarios.Outcome
}

// NewRules takes the user's conditions. Where several match a reply, the most
// precise one wins, and a grant loses a tie: --granted status=200 must not take
// the replies that --sold-out describes.
func NewRules(source Source, given map[scenarios.Outcome][]Condition, queued []Condition) *Rules {
	r := &Rules{source: source, queued: queued}
	for _, outcome := range []scenarios.Outcome{scenarios.AlreadyClaimed, scenarios.SoldOut, scenarios.Shed, scenarios.Failed, scenarios.Granted} {
		for _, when := range given[outcome] {
			r.given, r.replaced[outcome] = append(r.given, rule{when, outcome}), true
		}
	}
	slices.SortStableFunc(r.given, func(a, b rule) int { return cmp.Compare(b.when.precision(), a.when.precision()) })
	return r
}

// Queued reports whether a reply says that the decision comes later.
func (r *Rules) Queued(reply Reply) bool {
	return slices.ContainsFunc(r.queued, func(c Condition) bool { return c.matches(reply) })
}

// Outcome also reports whether one of the user's own conditions matched.
func (r *Rules) Outcome(reply Reply) (outcome scenarios.Outcome, given bool) {
	for _, rule := range r.given {
		if rule.when.matches(reply) {
			return rule.outcome, true
		}
	}
	if r.source == Script {
		outcome = returnCodes[string(reply.Body)]
	} else {
		outcome = byStatus(reply.Status)
	}
	if r.replaced[outcome] {
		return scenarios.Unknown, false
	}
	return outcome, false
}

var returnCodes = map[string]scenarios.Outcome{
	"1": scenarios.Granted, "granted": scenarios.Granted,
	"0": scenarios.SoldOut, "sold_out": scenarios.SoldOut,
	"-1": scenarios.AlreadyClaimed, "already_claimed": scenarios.AlreadyClaimed,
	"shed": scenarios.Shed, "failed": scenarios.Failed,
}

func byStatus(status int) scenarios.Outcome {
	switch {
	case status/100 == 2:
		return scenarios.Granted
	case status == 409:
		return scenarios.AlreadyClaimed
	case status == 410:
		return scenarios.SoldOut
	case status == 429 || status == 503:
		return scenarios.Shed
	case status/100 == 4:
		return scenarios.Failed
	}
	return scenarios.Unknown
}
