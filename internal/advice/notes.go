package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"seckill/internal/check"
	"seckill/internal/metrics"
	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

// notes says what a reader should know before trusting a result.
func (s subject) notes() []string {
	res, found := s.res, s.Found
	notes, rules := []string{}, s.Terms().Rules
	isService := slices.ContainsFunc(res.Replies, func(r report.Reply) bool { return r.Status != 0 })
	add := func(when bool, note string) {
		if when {
			notes = append(notes, note)
		}
	}
	broke := func(some ...scenarios.Rule) bool {
		return slices.ContainsFunc(some, func(rule scenarios.Rule) bool { _, ok := res.Witnesses[rule]; return ok })
	}
	if counter := s.Counter; counter != nil && rules.HasStock() && *counter > rules.Stock*int64(s.Sales) && len(res.Witnesses) == 0 {
		notes = append(notes, fmt.Sprintf("The counter ran past the stock to %s, by design; that is no violation.", humanize.Comma(*counter)))
	}

	grants := slices.DeleteFunc(slices.Clone(res.Replies), func(r report.Reply) bool { return r.Outcome != scenarios.Granted })
	add(metrics.LookDifferent(grants, res), "Warning: the replies counted as granted look like different answers. If some are not grants, these counts are wrong; say which is which with --granted, --sold-out and the like.")
	add(broke(scenarios.Oversells, scenarios.DoubleGrants, scenarios.LostGrants) && slices.ContainsFunc(grants, func(r report.Reply) bool { return r.Status == 202 }),
		"Warning: status 202 was counted as granted. If it means queued, give --queued status=202, with --poll-url or --audit.")
	ambiguity := s.ambiguity()
	add(ambiguity != "", ambiguity)
	add(isService && !rules.HasLimit() && res.Clicks > 1 && !res.Anonymous && broke(scenarios.Oversells),
		"If the service answers a user's repeated click with the same order, give --grant-id or --clicks=1.")
	add(found.SharedOrders, "Warning: different users were given the same --grant-id. Each counts as a grant; check that the field names the order.")
	add(s.Unprepared && broke(scenarios.Undersells, scenarios.FalseRefusals, scenarios.PhantomGrants),
		s.Sprintf("Without {setup}, the sale is taken to begin with all its stock and no winners. Coupons granted before this run would explain undersells, false refusals and phantom grants."))
	add(isService && broke(scenarios.LostGrants) && !broke(scenarios.Oversells, scenarios.DoubleGrants),
		"If the service stores its grants after it replies, give --settle time to finish before the audit.")
	add(res.Uncontested,
		"Warning: most grants had the server to themselves, so a race for the stock had little chance to show; begin with a spike, as in --stages=50ms:20000,5s:500, or use a closed load.")
	add(s.Own && found.RepeatsWereEarly && res.Status == scenarios.Held,
		s.Sprintf("Warning: only overlapping clicks were told already claimed, as a lock with no per-user rule behind it would do too; raise {stock}, or use a closed load with {clicks}=3 or more."))
	add(s.Timing != nil && s.Timing.StartSkew > load.Slack && res.Status != scenarios.Broken,
		"Warning: the workers began over 10ms apart, so a race between them had less chance to show; give them more CPU, or raise --stock and --rounds.")
	add(res.Workers > 1 && !s.Journey && rules.HasLimit() && res.Clicks < 3, "Each user's clicks all came from one worker; raise --clicks to 3 or more to have them come from several.")
	add(found.Reserved, "Undersells went unchecked: part of the stock was never granted, and claims that passed a before step, or were queued, may hold it. If none does, check --stock.")
	notes = append(notes, s.richNotes()...)
	if found.Outcomes[scenarios.Queued] > 0 {
		notes = append(notes, queuedNote(found))
	}
	add(s.Unaudited != "", "Lost grants and phantom grants went unchecked: "+s.Unaudited+".")
	add(s.LeftOut > 0, fmt.Sprintf("Sales that a claim from before their reset may have spoilt were left out: %s.", humanize.Comma(s.LeftOut)))
	add(res.Evidence.Sales > 0 && res.Status == scenarios.Inconclusive && res.Evidence.Contests > 0, "Nothing broke in "+res.Evidence.Describe(res.Scenario)+".")
	return notes
}

func queuedNote(found check.Findings) string {
	note := fmt.Sprintf("The audit decided the %s queued claims.", humanize.Comma(found.Outcomes[scenarios.Queued]))
	var unchecked []string
	for _, rule := range []scenarios.Rule{scenarios.Undersells, scenarios.FalseRefusals, scenarios.LostGrants} {
		if _, checked := found.Violations[rule]; !checked {
			unchecked = append(unchecked, strings.ReplaceAll(string(rule), "_", " "))
		}
	}
	if unchecked == nil {
		return note
	}
	return note + " An audit alone cannot check " + english.WordSeries(unchecked, "or") + ", since nobody was told."
}
