package app

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"seckill/internal/history"
	"seckill/internal/judge"
	"seckill/internal/results"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/report"
	"seckill/scenarios"
)

// Check is Run with history files, or folders of them, in place of the sales. Its errors are bad input.
func Check(paths []string, demands spec.Demands, strict bool) (*report.Report, error) {
	files, err := history.Find(paths)
	if err != nil {
		return nil, err
	}

	builder := newBuilder()
	var strategies gathered
	for _, path := range files {
		log, err := history.ReadLog(path)
		if err == nil {
			err = strategies.add(log, demands, path)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}

	slices.SortStableFunc(strategies, func(a, b *rounds) int { return a.first.Started.Compare(b.first.Started) })
	wholeFolders, applied := !slices.Equal(files, paths), 0
	for _, each := range strategies {
		if wholeFolders { // who names files has chosen those
			each.series.RequireRounds()
		}
		applied += builder.Add(each.series, "", demands.Thresholds)
	}
	if len(demands.Thresholds) > 0 && applied == 0 {
		return nil, errors.New("--threshold applies to safe strategies, and these are racy; give --expect=safe")
	}

	r := builder.Conclude(judge.Policy{Strict: strict}, nil)
	r.Seed = strategies[len(strategies)-1].first.Seed
	return r, nil
}

// rounds is the sales of one strategy in one run.
type rounds struct {
	first  sale.Facts
	sales  []string
	series *results.Series
}

type gathered []*rounds

func (all *gathered) add(log *sale.Log, demands spec.Demands, path string) error {
	i := slices.IndexFunc(*all, func(each *rounds) bool { return sameRun(each.first, log.Facts) })
	if i < 0 {
		i = len(*all)
		*all = append(*all, &rounds{first: log.Facts, series: all.newSeries(log.Facts, demands, path)})
	}

	into := (*all)[i]
	if slices.Contains(into.sales, log.Sale) {
		return fmt.Errorf("sale %s is in an earlier file too", log.Sale)
	}
	into.sales = append(into.sales, log.Sale)
	into.series.Add(log)
	return nil
}

// sameRun is never true of a history that a user made, which is a result of its own.
func sameRun(a, b sale.Facts) bool {
	return b.Sale != "" && a.Subject == b.Subject && a.Seed == b.Seed && a.Unprepared == b.Unprepared &&
		a.MustBreak == b.MustBreak && slices.Equal(a.Allowed, b.Allowed) && reflect.DeepEqual(a.Settings, b.Settings)
}

// newSeries lets the demands of the check replace those of the run.
func (all *gathered) newSeries(facts sale.Facts, demands spec.Demands, path string) *results.Series {
	if slices.ContainsFunc(*all, func(each *rounds) bool { return each.first.Subject == facts.Subject }) {
		facts.Run = path // another run of the same
	}
	if demands.Expect != "" {
		facts.Expect, facts.Demanded, facts.MustBreak = demands.Expect, demands.Expect, demands.Expect == scenarios.Racy
	}
	if demands.Allow != nil {
		facts.Allowed = demands.Allow
	}
	return results.NewSeries(facts)
}
