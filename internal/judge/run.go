package judge

import (
	"slices"

	"seckill/report"
	"seckill/scenarios"
)

// Policy is what bears on a run's verdict besides its results.
type Policy struct {
	Strict      bool
	Interrupted bool
}

// Gate is one thing that a run must do to pass, and how it went.
type Gate struct {
	Verdict report.Verdict
	Ground  Ground
	// At most one of these is set. With neither, the gate is on the whole run.
	Result  *report.Result
	Skipped *report.Skipped
}

// Ground is why a gate has its verdict.
type Ground int

// The grounds.
const (
	NoGround Ground = iota

	// Of a strategy and its rules.
	Broke
	BrokeAsExpected
	BrokeUnhealthy
	Unhealthy
	DidNotBreak
	SerialControl
	NotJudged
	HeldButForAllowed
	HeldAsExpected
	HeldThoughRacy

	// Of a run that was not the one asked for.
	RunInterrupted
	NothingRun
	EmbeddedServer
	NotRun
	ClaimsUnsent
	OffSchedule
)

// Gates returns those that every run has. It marks the skipped strategies that --strict requires.
func (p Policy) Gates(r *report.Report) []Gate {
	gates := p.obstacles(r)
	for i := range r.Results {
		verdict, ground := p.weigh(r.Results[i], r.Results)
		gates = append(gates, Gate{Verdict: verdict, Ground: ground, Result: &r.Results[i]})
	}
	return append(gates, p.pacing(r.Results)...)
}

// Gravest orders verdicts so that the one that wins comes first.
func Gravest(a, b report.Verdict) int {
	order := []report.Verdict{report.Fail, report.Inconclusive, report.Pass}
	return slices.Index(order, a) - slices.Index(order, b)
}

// Overall is the verdict of a run with those gates.
func Overall(gates []report.Gate) report.Verdict {
	return slices.MinFunc(gates, func(a, b report.Gate) int { return Gravest(a.Verdict, b.Verdict) }).Verdict
}

// unlessStrict is the verdict on what only --strict refuses.
func (p Policy) unlessStrict() report.Verdict {
	if p.Strict {
		return report.Inconclusive
	}
	return report.Pass
}

// obstacles is what kept the run from being the one that was asked for.
func (p Policy) obstacles(r *report.Report) (gates []Gate) {
	add := func(when bool, ground Ground) {
		if when {
			gates = append(gates, Gate{Verdict: report.Inconclusive, Ground: ground})
		}
	}
	add(p.Interrupted, RunInterrupted)
	add(len(r.Results) == 0, NothingRun)
	add(p.Strict && slices.ContainsFunc(r.Results, func(res report.Result) bool { return res.Embedded }), EmbeddedServer)

	for i := range r.Skipped {
		skipped := &r.Skipped[i]
		skipped.Required = skipped.Required || p.Strict
		if skipped.Required {
			gates = append(gates, Gate{Verdict: report.Inconclusive, Ground: NotRun, Skipped: skipped})
		}
	}
	return gates
}

// pacing points out an open load that was not the one asked for. The rules were still checked on every claim that was sent.
func (p Policy) pacing(results []report.Result) (gates []Gate) {
	for i, res := range results {
		if res.Unsent() > 0 && !p.Interrupted {
			gates = append(gates, Gate{Verdict: p.unlessStrict(), Ground: ClaimsUnsent, Result: &results[i]})
		}
	}
	if slices.ContainsFunc(results, offSchedule) {
		gates = append(gates, Gate{Verdict: report.Pass, Ground: OffSchedule})
	}
	return gates
}

func offSchedule(res report.Result) bool {
	return res.Pacing != nil && (res.Pacing.Late+res.Pacing.UnsentLate)*100 > res.Claims+res.Pacing.Unsent
}

// weigh holds a result to what was expected of it.
func (p Policy) weigh(res report.Result, all []report.Result) (report.Verdict, Ground) {
	broke, safe := res.Status == scenarios.Broken, res.Expect == scenarios.Safe
	switch {
	case broke && safe:
		return report.Fail, Broke
	case broke && res.Unhealthy:
		return report.Inconclusive, BrokeUnhealthy
	case res.Unhealthy:
		return report.Inconclusive, Unhealthy
	case broke:
		return report.Pass, BrokeAsExpected
	case res.MustBreak && !p.Interrupted && !brokeInSweep(res.Subject, all):
		return report.Fail, DidNotBreak
	case res.SerialControl:
		return p.unlessStrict(), SerialControl
	case res.Status == scenarios.Inconclusive && safe:
		return report.Inconclusive, NotJudged
	case res.Status == scenarios.Inconclusive:
		return report.Pass, NotJudged
	case len(res.Witnesses) > 0:
		return report.Pass, HeldButForAllowed
	case safe || res.Evidence.Sales > 0:
		return report.Pass, HeldAsExpected
	}
	return report.Pass, HeldThoughRacy
}

// brokeInSweep reports whether a strategy broke at any concurrency of its sweep.
func brokeInSweep(subject report.Subject, results []report.Result) bool {
	return subject.Sweep > 0 && slices.ContainsFunc(results, func(res report.Result) bool {
		return res.Status == scenarios.Broken && res.Unswept() == subject.Unswept()
	})
}
