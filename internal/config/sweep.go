package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const mostLevels = 50

// BindSweep is Bind for `seckill sweep`, where the concurrency is a list.
func BindSweep(flags *pflag.FlagSet) *Options { return bind(flags, true) }

func (o *Options) bindConcurrency() {
	if !o.sweep {
		o.flags.VarP((*count)(&o.Concurrency), "concurrency", "c", "claims in flight, up to 1,000,000; also --c")
		return
	}
	o.flags.StringSliceVarP(&o.levels, "concurrency", "c", []string{"1", "2", "10", "100", "500", "2000"},
		"claims in flight, as a comma `list` of up to 50 numbers; also --c")
}

// resolveRuns returns the run, or in a sweep a copy for each concurrency, lowest
// first. All have the claims of the highest, so that their counts compare.
func (o *Options) resolveRuns() (runs []*Run, err error) {
	if !o.sweep {
		r, err := o.resolveRun()
		return []*Run{r}, err
	}
	var levels []int
	for _, text := range o.levels {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		var c count
		if err := c.Set(text); err != nil {
			return nil, fmt.Errorf("--concurrency has %.40q: %w", text, err)
		}
		if err := within("concurrency", int64(c), 1, mostClients); err != nil {
			return nil, err
		}
		if !o.given("concurrency") && o.Workers <= mostWorkers { // a default that the workers cannot share
			c = max(c, count(2*o.Workers))
		}
		levels = append(levels, int(c))
	}
	slices.Sort(levels)
	if levels = slices.Compact(levels); len(levels) == 0 || len(levels) > mostLevels {
		return nil, fmt.Errorf("--concurrency has %d numbers; it must have from 1 to %d", len(levels), mostLevels)
	}
	o.Concurrency = int64(slices.Max(levels))
	highest, err := o.resolveRun()
	if err != nil {
		return nil, err
	}
	for _, c := range levels {
		r := *highest
		r.Concurrency, r.swept = c, true
		runs = append(runs, &r)
	}
	return runs, nil
}
