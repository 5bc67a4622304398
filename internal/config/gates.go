package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"seckill/internal/gate"
	"seckill/internal/output"
	"seckill/scenarios"
)

// Demands is what a run asks of its results.
type Demands struct {
	Expect     scenarios.Expect // empty leaves it to the catalogue
	Allow      []scenarios.Rule
	Thresholds []gate.Threshold
}

// DemandOptions is the flags that say what passes, in `run` and in `check`.
type DemandOptions struct {
	Expect    string
	Allow     []string
	Threshold []string
	Strict    bool
}

// Bind declares the flags.
func (o *DemandOptions) Bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.Expect, "expect", "", "`kind`: safe fails if any strategy breaks, racy unless all do (default: as in 'seckill list')")
	flags.StringSliceVar(&o.Allow, "allow", nil, "a comma `list` of violations to report without counting them as broken")
	flags.BoolVar(&o.Strict, "strict", false, "exit 3 on an embedded backend, a skipped strategy, --c=1, unsent claims or an uncontested stock")
	flags.StringArrayVar(&o.Threshold, "threshold", nil, "a `limit` for safe strategies, such as 'p99<50ms', 'claims_per_second>1000' or 'errors<0.1%'; repeatable")
}

// Resolve checks the flags.
func (o *DemandOptions) Resolve(flags *pflag.FlagSet) (d Demands, err error) {
	if d.Allow, err = pickAll("allow", o.Allow, scenarios.Rules()...); err != nil {
		return d, err
	}
	if flags.Changed("expect") {
		if d.Expect, err = Pick("expect", o.Expect, scenarios.Safe, scenarios.Racy); err != nil {
			return d, err
		}
	}
	for _, text := range o.Threshold {
		threshold, err := gate.ParseThreshold(text)
		if err != nil {
			return d, fmt.Errorf("--threshold %q: %w", text, err)
		}
		d.Thresholds = append(d.Thresholds, threshold)
	}
	return d, nil
}

func (o *Options) checkThresholds(r *Run) error {
	if slices.ContainsFunc(r.Jobs, func(job Job) bool { return cmp.Or(r.Expect, job.Expect) == scenarios.Safe }) {
		return nil
	}
	return o.refuse("applies to safe strategies, and none is chosen; add one, or give --expect=safe", "threshold")
}

// BindTolerance declares --tolerance.
func BindTolerance(flags *pflag.FlagSet, tolerance *string) {
	flags.StringVar(tolerance, "tolerance", "40%", "the `share` by which a timing may be worse than the baseline's")
}

// LoadBaseline reads an earlier run's JSON report.
func LoadBaseline(path, tolerance string) (*gate.Baseline, error) {
	share, err := gate.ParseShare(tolerance)
	if err != nil {
		return nil, fmt.Errorf("--tolerance: %w", err)
	}
	old, err := output.Load(path)
	if err != nil {
		return nil, fmt.Errorf("--baseline: %w", err)
	}
	if len(old.Results) == 0 {
		return nil, fmt.Errorf("--baseline: %s has no results to compare with", path)
	}
	return &gate.Baseline{Results: old.Results, Tolerance: share}, nil
}

func (o *Options) resolveBaseline(s *Suite) (err error) {
	switch {
	case !o.given("baseline") && o.given("tolerance") && o.lines["tolerance"] == 0:
		return errors.New("--tolerance needs --baseline")
	case !o.given("baseline"): // a config may hold the tolerance, and leave the baseline to the job
		return nil
	case strings.TrimSpace(o.Baseline) == "":
		return errors.New("--baseline is empty")
	}
	if s.Baseline, err = LoadBaseline(o.Baseline, o.Tolerance); err != nil {
		return err
	}
	for _, r := range s.Runs {
		for _, job := range r.Jobs {
			if err := s.Baseline.Fits(r.Subject(job), r.Settings(job), nil); err != nil {
				return fmt.Errorf("--baseline: %w", err)
			}
		}
	}
	return nil
}
