package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/scenarios"
)

// causesShown is how many causes of error fit a screen; the JSON has the rest.
const causesShown = 5

var ruleNouns = map[scenarios.Rule]string{
	scenarios.Oversells: "oversell", scenarios.DoubleGrants: "double-grant", scenarios.Undersells: "undersell",
	scenarios.FalseRefusals: "false refusal", scenarios.LostGrants: "lost grant", scenarios.PhantomGrants: "phantom grant",
	scenarios.SharedGrants: "shared grant", scenarios.BrokenInvariants: "broken invariant",
}

// sentences is what there is to say of a result beyond its row in the table.
func sentences(res Result) (said []string) {
	for _, rule := range scenarios.Rules() {
		if n := res.Violations[rule]; n != nil && *n > 0 {
			said = append(said, violation(res, rule, *n))
		}
	}
	switch {
	case res.Reason == "":
	case res.Unhealthy:
		said = append(said, "Unhealthy: "+res.Reason+".")
	default:
		said = append(said, "Inconclusive: "+res.Reason+".")
	}
	if res.Workers > 1 && res.StartSkewMS != nil && res.ClockBoundMS != nil {
		said = append(said, fmt.Sprintf("The workers began within %s, on clocks that agree within %s.", millis(*res.StartSkewMS), millis(*res.ClockBoundMS)))
	}
	said = slices.Concat(said, unitSentences(res), faultSentences(res), undecided(res), pacingSentences(res), res.Notes)
	if res.Evidence.Advice != "" { // last, since its command follows
		said = append(said, res.Evidence.Advice)
	}
	return said
}

// violation gives a rule's count and its witness. A count that is spread over items or
// rounds is worded as a total, and the witness as one case of it.
func violation(res Result, rule scenarios.Rule, n int64) string {
	what, witness := counted(n, ruleNouns[rule]), res.Witnesses[rule]
	if slices.Contains(res.Allowed, rule) {
		what += " (allowed)"
	}
	detail := witness.Detail
	if len(res.Rounds) > 1 {
		detail = fmt.Sprintf("in round %d, %s", witness.Round, detail)
	}

	rounds, shares := roundsThatBroke(res, rule), itemShares(res, rule, n)
	spreadOverItems := slices.ContainsFunc(res.Items, func(item Item) bool { return item.Name != witness.Item && item.Violations[rule] > 0 })
	if rounds <= 1 && !spreadOverItems {
		return fmt.Sprintf("%s: %s.", what, detail)
	}
	if rounds > 1 {
		what += " over " + counted(rounds, "round")
	}
	if spreadOverItems && shares != "" {
		what += ": " + shares
	}
	return fmt.Sprintf("%s. For example, %s.", what, detail)
}

func roundsThatBroke(res Result, rule scenarios.Rule) (rounds int64) {
	for _, round := range res.Rounds {
		if n := round.Violations[rule]; n != nil && *n > 0 {
			rounds++
		}
	}
	return rounds
}

func undecided(res Result) (said []string) {
	var parts []string
	for _, outcome := range scenarios.Outcomes() {
		if latency, ok := res.Undecided[outcome]; ok {
			parts = append(parts, fmt.Sprintf("%s %s (p50 %s)", humanize.Comma(res.Outcomes[outcome]), outcome, millis(latency.P50)))
		}
	}
	if len(parts) > 0 {
		said = append(said, "Left out of the latencies: "+strings.Join(parts, ", ")+".")
	}
	for _, group := range res.Errors[:min(len(res.Errors), causesShown)] {
		said = append(said, fmt.Sprintf("%s %s: %s", humanize.Comma(group.Count), group.Outcome, group.Cause))
	}
	if len(res.Errors) > causesShown {
		said = append(said, "--format=json lists the rarer causes.")
	}
	return said
}

// whatBroke counts the violations of each rule that made a result broken, as in "535 false refusals".
func whatBroke(res Result) string {
	var parts []string
	for _, rule := range res.BrokenRules() {
		parts = append(parts, counted(*res.Violations[rule], ruleNouns[rule]))
	}
	return strings.Join(parts, ", ")
}

// BrokenRules returns those that were violated, and not allowed to be.
func (res Result) BrokenRules() []scenarios.Rule {
	return slices.DeleteFunc(scenarios.Rules(), func(rule scenarios.Rule) bool {
		n := res.Violations[rule]
		return n == nil || *n == 0 || slices.Contains(res.Allowed, rule)
	})
}
