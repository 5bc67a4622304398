package sale

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"seckill/internal/check"
	"seckill/internal/guess"
	"seckill/internal/intercept/fault"
	"seckill/internal/judge"
	"seckill/internal/redact"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Log is what came of one sale, whether it was held here, by workers, or is read from a history.
type Log struct {
	Facts
	Tally
	Audit *scenarios.Audit // nil if there is none

	Elapsed time.Duration // from the Origin to the end of the last claim

	// Unbegun is true of a sale that failed before its first claim. It is no round.
	Unbegun bool
	// Cut is true of a history that ends early.
	Cut bool

	found *check.Findings // nil until the claims have been checked against the audit
}

// NewLog returns a log of no claims.
func NewLog(facts Facts) *Log { return &Log{Facts: facts, Tally: NewTally(facts.Terms())} }

// NoteFailure keeps the first thing that went wrong. It ignores nil.
func (l *Log) NoteFailure(err error) {
	switch {
	case errors.Is(err, load.ErrInterrupted):
		l.Interrupted = true
	case err != nil && l.Failure == "":
		l.Failure = redact.Excerpt(err.Error())
	}
}

// NoteStats takes what only the burst as a whole can tell.
func (l *Log) NoteStats(stats load.Stats) {
	l.Origin, l.Elapsed, l.Paused = stats.Origin, stats.Elapsed, stats.Paused
	l.CPULimited = stats.CPULimited && !l.Embedded // an embedded server has the same CPU
	l.PeakInFlight, l.Pacing, l.Outage = stats.PeakInFlight, stats.Pacing, stats.Outage
}

func (l *Log) setAudit(audit *scenarios.Audit) {
	l.Audit, l.Counter, l.found = audit, nil, nil
	if audit != nil {
		l.Counter = audit.Counter
	}
}

func (l *Log) addInjected(more *fault.Tally) {
	if more != nil {
		more.Add(*cmp.Or(l.Injected, &fault.Tally{}))
		l.Injected = more
	}
}

// finish looks for other readings of the replies, and lets go of the records.
func (l *Log) finish(mask func(string) string) {
	l.Guess = guess.Other(l.Replies(mask), l.findings())
	l.Checker = nil
}

// Replies is the sale as guess takes it.
func (l *Log) Replies(mask func(string) string) guess.Sale {
	return guess.Sale{Terms: l.Terms(), Checker: l.Checker, Audit: l.Audit, Check: l.check, Kinds: l.Meter.Kinds(), Samples: l.Samples, Mask: mask}
}

func (l *Log) findings() check.Findings {
	if l.found == nil {
		l.found = new(l.check(l.Checker))
	}
	return *l.found
}

func (l *Log) check(checker *check.Checker) check.Findings {
	if l.Timing != nil {
		checker.Doubt(l.Timing.ClockBound)
	}
	if l.Incomplete {
		return checker.FinishPart(l.Audit)
	}
	return checker.Finish(l.Audit)
}

// Case is what the judge needs to know of the sale.
func (l *Log) Case() judge.Case {
	found := l.findings()
	if l.Inspected != nil {
		found.Violations = maps.Clone(found.Violations)
		found.Violations[scenarios.BrokenInvariants] = check.Violation{Count: l.Inspected.Lines, Detail: l.Inspected.First}
	}
	c := judge.Case{Terms: l.Terms(), Found: found, Guess: l.Guess, Circumstances: judge.Circumstances{
		Allow: l.Allowed, Own: l.Own, Unprepared: l.Unprepared, StockIsGuessed: l.StockIsGuessed,
		Planned: l.Planned, QueueLagged: l.QueueLagged, Confirming: l.Confirming,
		Open: l.Schedule != nil && !l.Confirming, Faulty: len(l.Faults) > 0 && !l.Confirming,
		Unbegun: l.Unbegun, Failed: l.Failure != "", Interrupted: l.Interrupted, Incomplete: l.Incomplete,
		Unfired: unfired(l.Injected), Disturbed: l.Disturbance.Rules,
		UsersLookAlike: l.Lookalikes.First != "", WinnersLookAlike: l.Lookalikes.BothWon,
	}}
	if l.Confirmed != nil {
		c.HeldLater, c.LaterContests = l.Confirmed.Held, l.Confirmed.Contests
	}
	return c
}

// unfired returns a fault that was asked for and never struck, or "".
func unfired(injected *fault.Tally) scenarios.Fault {
	for _, kind := range scenarios.Faults() {
		if n, asked := cmp.Or(injected, &fault.Tally{}).Fired[kind]; asked && n == 0 {
			return kind
		}
	}
	return ""
}
