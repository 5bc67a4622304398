package run

import (
	"seckill/internal/gate"
	"seckill/internal/output"
	"seckill/internal/result"
	"seckill/report"
)

// Compare holds a saved run to a baseline. The report has the baseline's gates
// and no results of its own. Its errors are bad input.
func Compare(baseline *gate.Baseline, path string) (*report.Report, error) {
	now, err := output.Load(path)
	if err != nil {
		return nil, err
	}
	for _, res := range now.Results {
		if err := baseline.Fits(res.Subject, res.Settings, &res.Embedded); err != nil {
			return nil, err
		}
	}
	r := result.New()
	r.Gates, r.Seed, r.Partial = baseline.Judge(now.Results), now.Seed, now.Partial
	if now.Partial {
		r.Gates = append(r.Gates, report.Gate{Kind: report.BaselineGate, Name: "finished", Verdict: report.Inconclusive, Summary: "the new run is partial"})
	}
	result.Decide(r)
	return r, nil
}
