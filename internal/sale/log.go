package sale

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"seckill/internal/check"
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

	Origin  time.Duration // where the records' clock stood at the start
	Elapsed time.Duration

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
	l.Elapsed, l.PeakInFlight, l.Pacing, l.Outage = stats.Elapsed, stats.PeakInFlight, stats.Pacing, stats.Outage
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

// Finish lets go of the records, once the audit is final.
func (l *Log) Finish() {
	l.findings()
	l.Checker = nil
}

func (l *Log) findings() check.Findings {
	if l.found != nil {
		return *l.found
	}
	if l.Timing != nil {
		l.Checker.Doubt(l.Timing.ClockBound)
	}
	if l.Incomplete {
		l.found = new(l.Checker.FinishPart(l.Audit))
	} else {
		l.found = new(l.Checker.Finish(l.Audit))
	}
	return *l.found
}

// Case is what the judge needs to know of the sale.
func (l *Log) Case() judge.Case {
	found := l.findings()
	if l.Inspected != nil {
		found.Violations = maps.Clone(found.Violations)
		found.Violations[scenarios.BrokenInvariants] = check.Violation{Count: l.Inspected.Lines, Detail: l.Inspected.First}
	}
	return judge.Case{Terms: l.Terms(), Found: found, Circumstances: judge.Circumstances{
		Allow: l.Allowed, Unprepared: l.Unprepared, Open: l.Schedule != nil, Faulty: len(l.Faults) > 0,
		Unbegun: l.Unbegun, Failed: l.Failure != "", Interrupted: l.Interrupted, Incomplete: l.Incomplete,
		Unfired: unfired(l.Injected), Disturbed: l.Disturbance.Rules,
	}}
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
