package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"seckill/internal/check"
	"seckill/report"
	"seckill/scenarios"
)

// notes says what a reader should know before trusting a result, and what to do about it.
// A plain fact about the run belongs in the report's heading or tables instead.
func (s subject) notes() []string {
	res, found := s.res, s.Found
	notes, rules := []string{}, s.Terms().Rules
	isService := slices.ContainsFunc(res.Replies, func(r report.Reply) bool { return r.Status != 0 })
	wasRestarted := slices.ContainsFunc(res.Rounds, func(r report.Round) bool { return r.Restart != nil })
	add := func(when bool, note string) {
		if when {
			notes = append(notes, note)
		}
	}
	broke := func(some ...scenarios.Rule) bool {
		return slices.ContainsFunc(some, func(rule scenarios.Rule) bool { _, ok := res.Witnesses[rule]; return ok })
	}
	if counter := s.Counter; counter != nil && rules.HasStock() && *counter > rules.Stock*int64(s.Sales) && len(res.Witnesses) == 0 {
		notes = append(notes, counterNote(*counter, s.Sales))
	}

	if s.Guess != nil && len(res.Witnesses) > 0 {
		notes = append(notes, "The counts take the kindest reading, since "+Doubts(s.Guess.Doubts)+".")
	}
	ambiguity := s.ambiguity()
	add(ambiguity != "" && res.Status == scenarios.Inconclusive, ambiguity)
	add(s.Own && rules.HasLimit() && broke(scenarios.FalseRefusals) && s.hasOneRefusal(),
		"If one reply serves for both sold out and already claimed, give its condition to --refused.")
	add(s.Unprepared && broke(scenarios.Undersells, scenarios.FalseRefusals, scenarios.PhantomGrants),
		s.Sprintf("Without {setup}, the sale is taken to begin with all its stock and no winners. Coupons granted before this run would explain undersells, false refusals and phantom grants."))
	add(isService && !wasRestarted && broke(scenarios.LostGrants) && !broke(scenarios.Oversells, scenarios.DoubleGrants),
		"If the service takes over 5 s to store a grant, give --settle that time.")
	add(isService && wasRestarted && len(res.Witnesses) > 0,
		"The service was killed and started again in mid-sale. If it holds without --fault=restart, look for what it keeps only in memory, stores after its reply, or resets as it starts.")
	add(res.Workers > 1 && !s.Journey && rules.HasLimit() && res.Clicks < 3, "Each user's clicks all came from one worker; raise --clicks to 3 or more to have them come from several.")
	notes = append(notes, s.richNotes()...)
	if found.Outcomes[scenarios.Queued] > 0 {
		notes = append(notes, queuedNote(found))
	}
	add(s.Confirming, "The sale itself held. The last round is a small confirming sale that followed it, after a reset.")
	add(s.Unaudited != "", "Lost grants and phantom grants went unchecked: "+s.Unaudited+".")
	add(s.LeftOut > 0, fmt.Sprintf("Sales that a claim from before their reset may have spoilt were left out: %s.", humanize.Comma(s.LeftOut)))
	add(res.Evidence.Sales > 0 && res.Status == scenarios.Inconclusive && res.Evidence.Contests > 0, "Nothing broke in "+res.Evidence.Describe(res.Scenario)+".")
	return notes
}

func counterNote(counter int64, sales int) string {
	const advice = ", by design; that is no violation. Do not show it as the number sold."
	if sales > 1 {
		return fmt.Sprintf("The counter ran past the stock, to %s in all over %s sales", humanize.Comma(counter), humanize.Comma(int64(sales))) + advice
	}
	return "The counter ran past the stock to " + humanize.Comma(counter) + advice
}

// hasOneRefusal reports whether the replies gave only one of the two reasons.
func (s subject) hasOneRefusal() bool {
	outcomes := s.Found.Outcomes
	saidOne := (outcomes[scenarios.SoldOut] == 0) != (outcomes[scenarios.AlreadyClaimed] == 0)
	return saidOne && outcomes[scenarios.Refused] == 0 && s.Stock != nil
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
	return note + " An audit alone cannot check " + english.WordSeries(unchecked, "or") + ", since nobody was told; give --poll-url."
}
