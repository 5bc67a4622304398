package result

import (
	"fmt"
	"slices"

	"seckill/report"
	"seckill/scenarios"
)

// Policy is what bears on a verdict besides the results.
type Policy struct {
	MustBreak   bool // --expect=racy
	Strict      bool
	Interrupted bool
}

// point is one thing that happened, and what it makes of the run.
type point struct {
	verdict report.Verdict
	subject report.Subject // zero for a point about the whole run
	phrase  string
}

// gravest is the order in which verdicts win.
var gravest = []report.Verdict{report.Fail, report.Inconclusive, report.Pass}

// Conclude gives a report its verdict, headline and notes.
func Conclude(r *report.Report, policy Policy) {
	var points []point
	if policy.Interrupted {
		points = append(points, point{verdict: report.Inconclusive, phrase: "the run was interrupted"})
	}
	for _, res := range r.Results {
		verdict, phrase := policy.weigh(res)
		points = append(points, point{verdict, res.Subject, phrase})
	}
	if len(r.Results) == 0 {
		points = append(points, point{verdict: report.Inconclusive, phrase: "nothing was run"})
	}
	if policy.Strict && slices.ContainsFunc(r.Results, func(res report.Result) bool { return res.Embedded }) {
		points = append(points, point{verdict: report.Inconclusive, phrase: "--strict does not accept embedded Redis"})
	}
	for _, skipped := range r.Skipped {
		if (skipped.Required || policy.Strict) && len(r.Results) > 0 && !policy.Interrupted {
			points = append(points, point{report.Inconclusive, skipped.Subject, "could not be run"})
		}
	}
	slices.SortStableFunc(points, func(a, b point) int { return slices.Index(gravest, a.verdict) - slices.Index(gravest, b.verdict) })
	r.Verdict, r.Headline = points[0].verdict, headline(points)

	if i := slices.IndexFunc(r.Results, inStep); i >= 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("--c=%d divides the stock, so claims that move in step can stop exactly at it and hide a race; try --c=%d too.",
			r.Results[i].Concurrency, offStep(r.Results[i])))
	}
}

func (p Policy) weigh(res report.Result) (verdict report.Verdict, phrase string) {
	broke, safe := res.Status == scenarios.Broken, res.Expect == scenarios.Safe
	switch {
	case broke && safe:
		return report.Fail, "broke"
	case broke && res.Unhealthy:
		return report.Inconclusive, "broke, but in an unhealthy run"
	case res.Unhealthy:
		return report.Inconclusive, "had an unhealthy run"
	case broke:
		return report.Pass, "broke, as expected"
	case p.MustBreak && !p.Interrupted:
		return report.Fail, "did not break, despite --expect=racy"
	case res.SerialControl && p.Strict:
		return report.Inconclusive, "ran as a serial control, which --strict does not accept"
	case res.SerialControl:
		return report.Pass, "kept the rules as a serial control, where no race can show"
	case res.Status == scenarios.Inconclusive && safe:
		return report.Inconclusive, "could not be judged"
	case res.Status == scenarios.Inconclusive:
		return report.Pass, "could not be judged"
	case len(res.Witnesses) > 0:
		return report.Pass, "held, but for allowed violations"
	case safe:
		return report.Pass, "held"
	}
	return report.Pass, "held this time, though racy"
}

func inStep(res report.Result) bool {
	return res.Stock != nil && *res.Stock > 0 && res.Concurrency > 1 && *res.Stock%int64(res.Concurrency) == 0
}

// offStep is the next concurrency that does not divide the stock.
func offStep(res report.Result) int {
	for inStep(res) {
		res.Concurrency++
	}
	return res.Concurrency
}
