package lesson

import (
	"seckill/internal/judge"
	"seckill/internal/redact"
	"seckill/scenarios"
)

// judge takes the status from the facts so far.
func (l *Lesson) judge() {
	var gap judge.Gap
	l.Status, gap = judge.Explain(l.facts)
	l.Reason = redact.Printable(l.gapWords(gap))
}

func (l *Lesson) gapWords(gap judge.Gap) string {
	switch gap {
	case judge.DatabaseLost:
		return "a database went down during the bursts: " + l.Burst.Reason
	case judge.WritesUnordered:
		return "the writes were not ordered. The claims leave them to something else, such as a queue's worker, " +
			"or send them past the proxy. Test this service with 'seckill hunt' and an --audit"
	case judge.StepHidden:
		return "a step of the claims was not ordered, since the service also sends it by itself: " + l.hiddenStep +
			". Turn off the poller that sends it"
	case judge.OrderingUnsettled:
		return "a claim got an error, and may have been granted all the same. Give --audit to settle that"
	case judge.SearchShallow:
		return "the search stopped before each claim had been overtaken at each of its steps. Raise --max-orderings or --for, whichever stopped it"
	case judge.LimitUntested:
		return "these claims cannot test the limit for each user. Leave out --claimants and --stock"
	case judge.StockUntested:
		return "these claims cannot test the stock. Leave out --claimants and --stock, and have --setup use $SECKILL_STOCK"
	case judge.BurstInconclusive:
		return "the bursts after the orderings showed nothing: " + l.Burst.Reason
	}
	return ""
}

// AddBurst takes the load that followed a clean search.
func (l *Lesson) AddBurst(b *Burst) {
	l.Burst, l.facts.Burst, l.facts.Outage = b, b.Status, b.outage
	l.judge()
}

// IsBroken reports whether an ordering, or the burst after them, broke a rule.
func (l *Lesson) IsBroken() bool { return l.Status == scenarios.Broken }

// Doubt says why the lesson is inconclusive, or is empty.
func (l *Lesson) Doubt() string {
	if l.Reason == "" {
		return ""
	}
	return "INCONCLUSIVE: " + l.Reason + "."
}
