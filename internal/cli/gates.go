package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"seckill/internal/metrics"
	"seckill/internal/output"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/report"
	"seckill/scenarios"
)

// BindCheck declares the flags of `seckill check`.
func BindCheck(flags *pflag.FlagSet) *Options {
	return bind(flags, false, expect.row, allow.row, strict.row, thresholds.row, format.row, out.row)
}

// BindCompare declares the flags of `seckill compare`.
func BindCompare(flags *pflag.FlagSet) *Options {
	return bind(flags, false, tolerance.row, format.row, out.row)
}

// Strict reports whether --strict was given.
func (o *Options) Strict() bool { return strict.in(o) }

// Demands returns what the flags ask of the results.
func (o *Options) Demands() (d spec.Demands, err error) {
	d = spec.Demands{Expect: expect.in(o)}
	if d.Allow, err = pickAll(allow.name, allow.in(o), scenarios.Rules()...); err != nil {
		return d, err
	}
	for _, text := range thresholds.in(o) {
		threshold, err := metrics.ParseThreshold(text)
		if err != nil {
			return d, thresholds.bad("%q: %w", text, err)
		}
		d.Thresholds = append(d.Thresholds, threshold)
	}
	return d, nil
}

func (o *Options) checkThresholds(r *spec.Run) error {
	if slices.ContainsFunc(r.Jobs, func(job spec.Job) bool { return cmp.Or(r.Expect, job.Expect) == scenarios.Safe }) {
		return nil
	}
	return o.refuse("applies to safe strategies, and none is chosen; add one, or give --expect=safe", thresholds.row)
}

// Baseline reads an earlier run's JSON report.
func (o *Options) Baseline(path string) (*metrics.Baseline, error) {
	share, err := metrics.ParseShare(tolerance.in(o))
	if err != nil {
		return nil, spec.Bad(tolerance.name, err)
	}
	old, err := output.Load(path)
	if err != nil {
		return nil, spec.Bad(baseline.name, err)
	}
	if len(old.Results) == 0 {
		return nil, spec.Bad(baseline.name, fmt.Errorf("%s has no results to compare with", path))
	}
	return &metrics.Baseline{Results: old.Results, Tolerance: share}, nil
}

func (o *Options) resolveBaseline(s *Suite) (err error) {
	switch {
	case !o.has(baseline.row) && o.has(tolerance.row) && o.lines[tolerance.name] == 0:
		return tolerance.bad("needs --baseline")
	case !o.has(baseline.row): // a config may hold the tolerance, and leave the baseline to the job
		return nil
	}

	if s.Baseline, err = o.Baseline(baseline.in(o)); err != nil {
		return err
	}
	for _, r := range s.Runs {
		for _, job := range r.Jobs {
			facts := sale.FactsOf(r, job)
			if err := s.Baseline.Fits(facts.Subject, facts.Settings, nil, SpellSettings); err != nil {
				return spec.Bad(baseline.name, err)
			}
		}
	}
	return nil
}

// SpellSettings returns, as flags, the settings that a result must share with its baseline.
func SpellSettings(s report.Settings) (flags []string) {
	for _, r := range table {
		if r.compared != nil {
			flags = append(flags, "--"+r.name+"="+r.compared(s))
		}
	}
	return flags
}

// spellSchedule is all of an open load's settings, as stages.
func spellSchedule(s report.Settings) string {
	if s.Schedule == nil {
		return "(none: a closed load)"
	}
	var spelled []string
	for _, stage := range s.Schedule.Stages {
		rates := fmt.Sprintf("%.10g", stage.From)
		if stage.To != stage.From {
			rates += fmt.Sprintf("-%.10g", stage.To)
		}
		spelled = append(spelled, fmt.Sprintf("%gs:%s", stage.Seconds, rates))
	}
	return fmt.Sprintf("%s --arrivals=%s --backlog=%d", strings.Join(spelled, ","), s.Schedule.Arrivals, s.Schedule.Backlog)
}
