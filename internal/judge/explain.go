package judge

import "seckill/scenarios"

// Explanation is all that the judge knows of a search through the orderings of a tiny sale.
type Explanation struct {
	Broken    int  // orderings
	Unsettled bool // in one of them, a claim with no clear answer could hide a violation

	// These are of a user's service.
	Unordered     bool // the writes that decide the sale belong to no claim
	StepHidden    bool // a command of every granted claim looks like one that the service sends by itself
	Shallow       bool // it stopped before each claim had been overtaken at each of its steps
	LimitUntested bool
	StockUntested bool

	// Burst is the status of the load that followed a clean search. It is empty if none was called for.
	Burst scenarios.Status
	// Outage is true if a database went down during that load, which is then inconclusive.
	Outage bool
}

// Plus adds the search of another sale, before any burst.
func (e Explanation) Plus(other Explanation) Explanation {
	e.Broken += other.Broken
	e.Unsettled = e.Unsettled || other.Unsettled
	e.Unordered = e.Unordered || other.Unordered
	e.StepHidden = e.StepHidden || other.StepHidden
	e.Shallow = e.Shallow || other.Shallow
	return e
}

// Gap is why a search that broke no rule is no pass.
type Gap int

// The gaps, gravest first.
const (
	NoGap Gap = iota
	DatabaseLost
	WritesUnordered
	StepHidden
	OrderingUnsettled
	SearchShallow
	LimitUntested
	StockUntested
	BurstInconclusive
)

// Explain judges a search. A broken ordering wins over everything else.
func Explain(e Explanation) (scenarios.Status, Gap) {
	if e.Broken > 0 || e.Burst == scenarios.Broken {
		return scenarios.Broken, NoGap
	}
	for gap, isTrue := range []bool{
		DatabaseLost:      e.Outage,
		WritesUnordered:   e.Unordered,
		StepHidden:        e.StepHidden,
		OrderingUnsettled: e.Unsettled,
		SearchShallow:     e.Shallow,
		LimitUntested:     e.LimitUntested,
		StockUntested:     e.StockUntested,
		BurstInconclusive: e.Burst == scenarios.Inconclusive,
	} {
		if isTrue {
			return scenarios.Inconclusive, Gap(gap)
		}
	}
	return scenarios.Held, NoGap
}

// DeadlockBreaks takes the outcome of the claim that lost a deadlock. That is a violation only if its customer got an error.
func DeadlockBreaks(loser scenarios.Outcome) bool {
	return loser == scenarios.Failed || loser == scenarios.Unknown
}
