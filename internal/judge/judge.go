// Package judge says what a sale's facts prove. It is the only code that sets a status
// or sets a violation aside. table.go has a row for each rule.
package judge

import (
	"maps"
	"slices"

	"seckill/internal/check"
	"seckill/internal/guess"
	"seckill/scenarios"
)

// Case is all that the judge knows of a sale.
type Case struct {
	Terms check.Terms
	Found check.Findings
	Guess *guess.Reading // nil unless another reading of the replies is kinder
	Circumstances
}

// Circumstances is what bears on a sale's status besides its claims and its audit.
type Circumstances struct {
	Allow      []scenarios.Rule // reported, but not counted as broken
	Unprepared bool             // nobody set the sale up, so it may have been over before the first claim
	Open       bool             // its claims arrived on a schedule
	Faulty     bool             // faults were asked for, so errors are no sign of illness

	Own            bool // it is of the user's own code
	StockIsGuessed bool
	// UsersLookAlike is true if two ids may be one user's, and WinnersLookAlike if two winners' may.
	UsersLookAlike, WinnersLookAlike bool

	Planned     bool // its claims went in waves that test each rule
	QueueLagged bool // but the audit did not follow the queue, so the waves did not wait for it
	// Confirming is true of a small sale that followed the rounds. HeldLater is
	// the rules that held in those which followed this one, with their contests.
	Confirming    bool
	HeldLater     []scenarios.Rule
	LaterContests int64

	Unbegun     bool // it ended before its first claim
	Failed      bool // the set-up, the sending or the audit did
	Interrupted bool
	Incomplete  bool             // claims may have been sent that no record tells of
	Unfired     scenarios.Fault  // was asked for and never struck; or empty
	Disturbed   []scenarios.Rule // that something besides the code under test may have broken

	// LateClaim and LateCancel are true if a request from before the sale's reset may have landed in it.
	LateClaim, LateCancel bool
}

func (c *Case) violates(rule scenarios.Rule) bool { return c.Found.Violations[rule].Count > 0 }

// isAccusedOf is false of a violation that the user allows.
func (c *Case) isAccusedOf(rule scenarios.Rule) bool {
	return c.violates(rule) && !slices.Contains(c.Allow, rule)
}

// violation is what is left of one under the kindest reading of the replies.
func (c *Case) violation(rule scenarios.Rule) check.Violation {
	found := c.Found.Violations[rule]
	if c.Guess == nil || rule == scenarios.BrokenInvariants || c.Guess.Left[rule].Count >= found.Count {
		return found
	}
	return c.Guess.Left[rule]
}

// gravest returns the reason of the gravest condition that is true.
func (c *Case) gravest(rule scenarios.Rule, lists ...[]condition) (reason Reason, isAnyTrue bool) {
	for _, cond := range slices.Concat(lists...) {
		if cond.isTrue(c, rule) {
			reason, isAnyTrue = graver(reason, cond.reason), true
		}
	}
	return reason, isAnyTrue
}

// State is what a sale showed of one rule. Of several sales, the later state in this list wins.
type State int

// The states.
const (
	Untested State = iota // the sale lacked something that it takes to hold
	Held
	Unproven // a violation may be hidden, or one that was counted may have another cause
	Broken
)

// Ruling is the judgement of one rule.
type Ruling struct {
	State  State
	Reason Reason // why it is untested or unproven
	// Counted is false if nothing is known of how often it was broken.
	// A rule that is allowed can have a count, and yet not be Broken.
	Counted bool
	check.Violation
	Round int // the witness's sale, counted from 0
}

// Verdict is the judgement of one sale, or of several together.
type Verdict struct {
	Status scenarios.Status
	Reason Reason // why it is inconclusive or unhealthy
	// Rules lacks those that do not apply, and those that need an audit where there is none.
	Rules map[scenarios.Rule]Ruling
	// Found is the facts, with only the violations that count.
	Found check.Findings
	// Unfired is a fault that never struck, or is empty.
	Unfired scenarios.Fault
	// Contests is how often a race had its chance: contested sell-outs, or winners whose
	// clicks overlapped. With both rules it is the smaller count.
	Contests int64
}

// Sale judges one sale.
func Sale(c Case) Verdict {
	rulings := map[scenarios.Rule]Ruling{}
	for _, r := range table {
		if _, applies := c.Found.Violations[r.rule]; applies {
			rulings[r.rule] = r.judge(&c)
		}
	}
	if c.Guess != nil {
		c.Found.Items = slices.Clone(c.Found.Items)
		for i, item := range c.Found.Items {
			c.Found.Items[i].Violations = c.Guess.LeftOfItem[item.Name]
		}
	}
	return conclude(c, rulings)
}

func (r row) judge(c *Case) Ruling {
	if c.Confirming && !r.confirmed && c.violates(r.rule) {
		return Ruling{State: Untested, Reason: NoContest, Counted: true}
	}
	excuse, isExcused := c.gravest(r.rule, always.excuses, r.excuses)
	if isExcused {
		return Ruling{State: Unproven, Reason: excuse}
	}

	_, isBlind := c.gravest(r.rule, r.blindSpots)
	doubt, isInDoubt := c.gravest(r.rule, always.doubts, r.doubts)
	lack, isUntested := c.gravest(r.rule, always.tests, r.tests)
	ruling := Ruling{State: Held, Counted: c.violates(r.rule) || !isBlind, Violation: c.violation(r.rule)}
	switch {
	case c.isAccusedOf(r.rule):
		ruling.State = Broken
	case isInDoubt:
		ruling.State, ruling.Reason = Unproven, graver(doubt, lack)
	case isUntested && !slices.Contains(c.HeldLater, r.rule):
		ruling.State, ruling.Reason = Untested, lack
	}
	return ruling
}

// conclude gives rulings their status. Broken wins over everything else.
func conclude(c Case, rulings map[scenarios.Rule]Ruling) Verdict {
	v := Verdict{Rules: rulings, Unfired: c.Unfired, Found: onlyCounted(c.Found, rulings)}
	v.Reason, _ = c.gravest("", health)
	for _, ruling := range rulings {
		v.Reason = graver(v.Reason, ruling.Reason)
	}
	v.Contests = contests(c.Terms, c.Found.Tested) + c.LaterContests

	switch {
	case len(v.Broken()) > 0 && v.Reason.Unhealthy():
		v.Status = scenarios.Broken
	case len(v.Broken()) > 0:
		v.Status, v.Reason = scenarios.Broken, NoReason
	case v.Reason != NoReason || len(rulings) == 0:
		v.Status = scenarios.Inconclusive
	default:
		v.Status = scenarios.Held
	}
	return v
}

// Held returns the rules that did, and were not violated.
func (v Verdict) Held() []scenarios.Rule {
	return slices.DeleteFunc(scenarios.Rules(), func(rule scenarios.Rule) bool { return v.Rules[rule].State != Held || v.Rules[rule].Count > 0 })
}

// Broken returns the rules that were, in the order that reports show them.
func (v Verdict) Broken() []scenarios.Rule {
	return slices.DeleteFunc(scenarios.Rules(), func(rule scenarios.Rule) bool { return v.Rules[rule].State != Broken })
}

func onlyCounted(found check.Findings, rulings map[scenarios.Rule]Ruling) check.Findings {
	found.Violations = map[scenarios.Rule]check.Violation{}
	for rule, ruling := range rulings {
		if ruling.Counted {
			found.Violations[rule] = ruling.Violation
		}
	}
	found.Items = slices.Clone(found.Items)
	for i := range found.Items {
		counts := maps.Clone(found.Items[i].Violations)
		maps.DeleteFunc(counts, func(rule scenarios.Rule, _ int64) bool { return rulings[rule].Count == 0 })
		found.Items[i].Violations = counts
	}
	return found
}

func contests(terms check.Terms, tested check.Tested) int64 {
	switch {
	case !terms.HasStock():
		return tested.ContestedWinners
	case !terms.HasLimit() || !terms.HasSecondCoupon():
		return tested.ContestedSellOuts
	}
	return min(tested.ContestedSellOuts, tested.ContestedWinners)
}
