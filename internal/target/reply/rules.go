package reply

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"

	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Rules says which reply is which outcome.
type Rules struct {
	source   Source
	given    []rule
	replaced [scenarios.Queued + 1]bool
	queued   []Condition

	bodyTests []test
	headers   []string
	sorter    Sorter
}

type rule struct {
	when    Condition
	outcome scenarios.Outcome
}

// NewRules takes the user's conditions. Where several match a reply, the most
// precise one wins, and a grant loses a tie: --granted status=200 must not take
// the replies that --sold-out describes.
func NewRules(source Source, given map[scenarios.Outcome][]Condition, queued []Condition) (*Rules, error) {
	r := &Rules{source: source, queued: queued, headers: []string{"Location"}}
	for _, outcome := range []scenarios.Outcome{
		scenarios.AlreadyClaimed, scenarios.SoldOut, scenarios.Refused, scenarios.Shed, scenarios.Failed, scenarios.Granted,
	} {
		for _, when := range given[outcome] {
			for _, earlier := range r.given {
				if earlier.outcome != outcome && when.within(earlier.when) && earlier.when.within(when) {
					return nil, clash(earlier.outcome, outcome)
				}
			}
			r.given, r.replaced[outcome] = append(r.given, rule{when, outcome}), true
			r.noteFields(when)
		}
	}
	for _, when := range queued {
		r.noteFields(when)
	}

	slices.SortStableFunc(r.given, func(a, b rule) int { return cmp.Compare(b.when.precision(), a.when.precision()) })
	return r, nil
}

func (r *Rules) noteFields(when Condition) {
	for _, t := range when {
		if t.onBody() {
			r.bodyTests = append(r.bodyTests, t)
		}
		if name := t.field.header; name != "" && name != "Set-Cookie" && !slices.Contains(r.headers, name) {
			r.headers = append(r.headers, name)
		}
	}
}

// Headers names those that tell replies apart, and are safe to show.
func (r *Rules) Headers() []string { return r.headers }

// Answer returns a reply that was read, as a claim's answer. Hide masks its secrets, and cuts it short.
func (r *Rules) Answer(reply Reply, meaning Reading, hide func(string) string) load.Answer {
	answer := load.Answer{Outcome: meaning.Outcome, MaybeApplied: meaning.MaybeApplied, Arrived: reply.Arrived}
	answer.Reply = r.sorter.Sort(reply, meaning, r.headers, hide)
	if !meaning.Given && r.source == Service {
		answer.Kind = answer.Reply.Kind
		// A 409 that says to try again is shed. Its kind knows that already, while Read would have to search each body.
		if answer.Outcome == scenarios.AlreadyClaimed && answer.Reply.Has(load.Busy) {
			answer.Outcome = scenarios.Shed
		}
	}
	return answer
}

// Queued reports whether a reply says that the decision comes later.
func (r *Rules) Queued(reply Reply) bool { return reply.MeetsAny(r.queued) }

// MeetsAny reports whether the reply meets one of the conditions.
func (r Reply) MeetsAny(conditions []Condition) bool {
	return slices.ContainsFunc(conditions, func(c Condition) bool { return c.matches(r) })
}

// Reading is what a reply means.
type Reading struct {
	Outcome scenarios.Outcome
	// Given is true if one of the user's conditions matched, and Named if that
	// condition says what the reply does hold.
	Given, Named bool
	// MaybeApplied is true of a 503 that does not say that the claim was turned away.
	MaybeApplied bool
	// AlsoMet is a refusal whose condition a shed or failed reply met too, or else Unknown.
	AlsoMet scenarios.Outcome
}

// Read fails only for a body that the conditions need and cannot read.
func (r *Rules) Read(reply Reply) (Reading, error) {
	i := slices.IndexFunc(r.given, func(rule rule) bool { return rule.when.matches(reply) })
	if i < 0 {
		outcome := r.byDefault(reply)
		if err := r.unreadable(reply); err != nil && (outcome == scenarios.Granted || outcome == scenarios.Unknown) {
			return Reading{}, err
		}
		isBare := reply.Status == http.StatusServiceUnavailable && reply.HeaderText("Retry-After") == ""
		return Reading{Outcome: outcome, MaybeApplied: isBare}, nil
	}

	met := r.given[i]
	reading := Reading{Outcome: met.outcome, Given: true, Named: met.when.precision() > 0}
	if err := r.unreadable(reply); err != nil && !reading.Named && met.outcome.Decided() {
		return Reading{}, err
	}
	if met.outcome.Decided() && met.outcome != scenarios.Granted {
		for _, other := range r.given[i+1:] {
			if other.doubts(met) && other.when.matches(reply) {
				reading.Outcome, reading.AlsoMet = other.outcome, met.outcome
				break
			}
		}
	}
	return reading, nil
}

var errMislabelled = load.Diagnosis("the reply's body is UTF-8, but its Content-Type declares another charset; " +
	"correct that, or test only text in ASCII")

// unreadable says why a condition may have missed what the body holds, or returns nil.
func (r *Rules) unreadable(reply Reply) error {
	if reply.Garbled == nil && reply.Sent == nil {
		return nil
	}
	for _, t := range r.bodyTests {
		_, hasField := t.read(reply)
		if t.isASCII() && t.field.path != "" && hasField {
			continue // the JSON around it could be read
		}
		if reply.Garbled != nil {
			return reply.Garbled
		}
		if !t.isASCII() && t.passes(reply) != t.passes(Reply{Body: reply.Sent}) && bytes.Contains(reply.Sent, []byte(t.value)) {
			return errMislabelled
		}
	}
	return nil
}

// doubts reports whether a reply that meets both this rule and a refusal's may be no
// refusal. It is then taken as undecided, since that accuses nobody. A rule that is
// only there to catch what the others leave, such as --failed json.code!=0 or
// --failed json.success=false, casts no doubt.
func (r rule) doubts(refusal rule) bool {
	namesStatus := slices.ContainsFunc(r.when, func(t test) bool {
		return t.onStatus && t.op == "=" && !strings.HasSuffix(t.value, "xx")
	})
	switch {
	case r.outcome.Decided() || r.when.within(refusal.when):
		return false
	case r.outcome == scenarios.Shed && namesStatus:
		return true
	}
	return slices.ContainsFunc(r.when, func(t test) bool {
		return !t.onStatus && (t.op == "~" || t.op == "=" && t.value != "false")
	})
}

func (r *Rules) byDefault(reply Reply) scenarios.Outcome {
	outcome := byStatus(reply.Status)
	if r.source == Script {
		outcome = returnCodes[string(reply.Body)]
	}
	isGateways := r.source == Service && outcome == scenarios.Shed // it sheds whatever the service behind it does
	if r.replaced[outcome] && !isGateways {
		return scenarios.Unknown
	}
	return outcome
}

var returnCodes = map[string]scenarios.Outcome{
	"1": scenarios.Granted, "granted": scenarios.Granted,
	"0": scenarios.SoldOut, "sold_out": scenarios.SoldOut,
	"-1": scenarios.AlreadyClaimed, "already_claimed": scenarios.AlreadyClaimed,
	"refused": scenarios.Refused, "shed": scenarios.Shed, "failed": scenarios.Failed,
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
