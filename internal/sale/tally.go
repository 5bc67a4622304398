package sale

import (
	"seckill/internal/check"
	"seckill/internal/guess"
	"seckill/internal/metrics"
	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

// Tally checks and times a sale's claims, or some of them. It can be encoded
// with gob, and is not safe for concurrent use.
type Tally struct {
	Checker  *check.Checker
	Meter    *metrics.Meter
	Timeline *metrics.Timeline // nil in a hunt, until a sale breaks
	Samples  []guess.Sample
}

// NewTally returns a tally of no claims.
func NewTally(terms check.Terms) Tally {
	return Tally{Checker: check.NewUnder(terms), Meter: metrics.NewMeter(), Timeline: metrics.NewTimeline()}
}

// Add takes one claim.
func (l *Tally) Add(claim *load.Ended, err error) {
	claim.Outcome = l.Checker.Take(&claim.Record)
	for _, click := range claim.Cancels {
		l.Checker.AddCancel(click)
	}
	if claim.Names != nil || claim.Amounts != nil {
		l.Samples = append(l.Samples, guess.Sample{Claim: claim.ID, User: claim.User, Names: claim.Names, Amounts: claim.Amounts})
	}
	l.Time(claim, err)
}

// Time takes a claim that has been checked already.
func (l *Tally) Time(claim *load.Ended, err error) {
	l.Meter.Add(claim, err)
	if l.Timeline != nil {
		l.Timeline.Add(claim)
	}
}

// Merge takes other claims of the same sale.
func (l *Tally) Merge(other Tally) {
	l.Checker.Merge(other.Checker)
	l.Samples = append(l.Samples, other.Samples...)
	l.Meter.Merge(other.Meter)
	l.Timeline.Merge(other.Timeline)
}

// Progress is how a sale stands while it goes on.
type Progress struct {
	Outcomes   check.Outcomes
	Latency    *report.Latency          // nil until a claim is granted or refused
	Violations map[scenarios.Rule]int64 // that no later claim can undo
}

// Progress sums up the claims so far.
func (l *Tally) Progress() Progress {
	return Progress{Outcomes: l.Checker.Outcomes(), Latency: l.Meter.Latency(), Violations: l.Checker.Certain()}
}
