// Package results puts a report together. It has the judge rule on each sale's log, takes the
// figures from metrics, and the sentences from advice.
package results

import (
	"slices"

	"seckill/internal/advice"
	"seckill/internal/judge"
	"seckill/internal/metrics"
	"seckill/internal/spec"
	"seckill/report"
	"seckill/scenarios"
)

// wideHistograms is how many results keep a histogram with room for any latency,
// into which a reader of the report can merge others. Each takes 300 KB.
const wideHistograms = 100

// Builder collects the results of one report.
type Builder struct {
	// Annotate adds what is known of a built-in strategy to its result. It may be nil.
	Annotate func(res *report.Result, demanded scenarios.Expect)
	Advisor  advice.Advisor

	report      *report.Report
	interrupted bool
}

// NewBuilder returns one with no results yet.
func NewBuilder() *Builder { return &Builder{report: newReport()} }

func newReport() *report.Report {
	return &report.Report{Schema: report.Schema, Notes: []string{}, Skipped: []report.Skipped{}, Results: []report.Result{}}
}

// Add takes a strategy's sales, with a note that may be empty, and holds a safe one
// to the thresholds. It returns how many of those applied.
func (b *Builder) Add(s *Series, note string, thresholds []spec.Threshold) int {
	res := s.result(b.Advisor)
	if len(b.report.Results) >= wideHistograms {
		res.Histogram = metrics.Narrow(res.Histogram)
	}
	if note != "" {
		res.Notes = append(res.Notes, note)
	}
	if b.Annotate != nil && !s.sum.Own {
		b.Annotate(&res, s.sum.Demanded)
	}
	b.report.Results = append(b.report.Results, res)
	b.report.Partial = b.report.Partial || s.partial
	b.interrupted = b.interrupted || s.sum.Interrupted

	if res.Expect != scenarios.Safe {
		return 0
	}
	for _, threshold := range thresholds {
		b.report.Gates = append(b.report.Gates, metrics.Gate(threshold, res))
	}
	return len(thresholds)
}

// Skip takes a strategy that was chosen and not run.
func (b *Builder) Skip(subject report.Subject, reason string, required bool) {
	b.report.Skipped = append(b.report.Skipped, report.Skipped{Subject: subject, Reason: reason, Required: required})
}

// Note adds a remark on the whole report.
func (b *Builder) Note(text string) { b.report.Notes = append(b.report.Notes, text) }

// Conclude returns the report, with its verdict. The baseline may be nil.
func (b *Builder) Conclude(policy judge.Policy, baseline *metrics.Baseline) *report.Report {
	r := b.report
	policy.Interrupted = policy.Interrupted || b.interrupted
	r.Partial = r.Partial || policy.Interrupted
	if baseline != nil {
		r.Gates = append(r.Gates, baseline.Gates(r.Results)...)
	}

	judged := policy.Gates(r)
	r.Gates = slices.Concat(b.Advisor.Gates(judged, r, policy), r.Gates)
	r.Verdict, r.Headline = judge.Overall(r.Gates), advice.Headline(r.Gates, judged)
	r.Notes = append(r.Notes, b.Advisor.RunNotes(r.Results)...)
	return r
}

// Compare holds a saved report to a baseline. What it returns has the baseline's gates and no results.
func Compare(baseline *metrics.Baseline, now *report.Report) *report.Report {
	r := newReport()
	r.Gates, r.Seed, r.Partial = baseline.Gates(now.Results), now.Seed, now.Partial
	if now.Partial {
		r.Gates = append(r.Gates, report.Gate{
			Kind: report.BaselineGate, Name: "finished", Verdict: report.Inconclusive, Summary: "the new run is partial",
		})
	}
	r.Verdict, r.Headline = judge.Overall(r.Gates), advice.Headline(r.Gates, nil)
	return r
}
