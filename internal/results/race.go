package results

import (
	"seckill/internal/advice"
	"seckill/internal/judge"
	"seckill/report"
	"seckill/scenarios"
)

// JudgePair gives a pair that has its figures a status, and its sentences.
func JudgePair(p report.Pair, raced advice.Raced) report.Pair {
	verdict := judge.Pair(raced.Race)
	p.Status, p.Violations, p.Allowed = verdict.Status, verdict.Violations, append([]scenarios.Rule{}, raced.Allow...)
	p.Tries, p.Evidence.Contests = raced.Tries, raced.Contests
	if p.Status == scenarios.Held {
		p.Evidence.Bound = boundOf(raced.Contests)
	}
	advice.ExplainPair(&p, raced, verdict.Gap)
	return p
}

// OfRace returns the report of a race. It has a gate for each pair.
func OfRace(pairs []report.Pair, interrupted bool) *report.Report {
	r := newReport()
	r.Pairs, r.Partial, r.Notes = pairs, interrupted, advice.RaceNotes(pairs)
	for _, p := range pairs {
		r.Gates = append(r.Gates, advice.PairGate(p))
	}
	if interrupted {
		judged := []judge.Gate{{Verdict: report.Inconclusive, Ground: judge.RunInterrupted}}
		r.Gates = append(r.Gates, advice.Advisor{}.Gates(judged, r, judge.Policy{})...)
	}
	r.Verdict, r.Headline = judge.Overall(r.Gates), advice.RaceHeadline(r.Gates)
	return r
}
