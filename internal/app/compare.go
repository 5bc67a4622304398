package app

import (
	"seckill/internal/cli"
	"seckill/internal/metrics"
	"seckill/internal/output"
	"seckill/internal/results"
	"seckill/report"
)

// Compare holds a saved run to a baseline. Its errors are bad input.
func Compare(baseline *metrics.Baseline, path string) (*report.Report, error) {
	now, err := output.Load(path)
	if err != nil {
		return nil, err
	}
	for _, res := range now.Results {
		if err := baseline.Fits(res.Subject, res.Settings, &res.Embedded, cli.SpellSettings); err != nil {
			return nil, err
		}
	}
	return results.Compare(baseline, now), nil
}
