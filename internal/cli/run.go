package cli

import (
	"slices"
	"strings"

	"seckill/internal/spec"
	httptarget "seckill/internal/target/http"
	luatarget "seckill/internal/target/lua"
	"seckill/scenarios"
)

const mostLevels = 50

// resolveRuns returns the run, or in a sweep a copy for each concurrency, lowest
// first. All have the claims of the highest, so that their counts compare.
func (o *Options) resolveRuns() (runs []*spec.Run, err error) {
	if o.race != nil {
		return o.resolveRace()
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	all, err := o.concurrencies()
	if err != nil {
		return nil, err
	}

	highest := &spec.Run{Swept: o.sweep, Load: spec.Load{Concurrency: slices.Max(all)}}
	if highest.Demands, err = o.Demands(); err != nil {
		return nil, err
	}
	steps := []func(*spec.Run) error{o.resolveRules, o.resolveLoad, o.resolveFaults, o.resolveTarget, o.resolveFleet, o.applyFaults, o.checkThresholds, o.resolveHunt}
	for _, step := range steps {
		if err := step(highest); err != nil {
			return nil, err
		}
	}
	if o.hunt != nil {
		all = []int{highest.Concurrency}
	}
	if o.probe {
		shrinkToProbe(highest)
		all = []int{1}
	}
	if highest.Script != nil {
		if err := luatarget.Check(highest, len(all)); err != nil {
			return nil, err
		}
	}
	if highest.Service != nil {
		// With several runs, earlier ones would have sent their claims by the time that a sale read its users.
		if err := httptarget.Check(highest, len(all), len(o.file.runs) > 1 || o.sweep); err != nil {
			return nil, err
		}
	}

	for _, c := range all {
		r := *highest
		r.Concurrency = c
		if err := checkShares(&r); err != nil {
			return nil, err
		}
		runs = append(runs, &r)
	}
	return runs, nil
}

// concurrencies has one number, or in a sweep several, lowest first.
func (o *Options) concurrencies() (all []int, _ error) {
	for _, text := range concurrency.in(o) {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		var c count
		if err := c.Set(text); err != nil {
			return nil, concurrency.bad("has %.40q: %w", text, err)
		}
		if err := within(concurrency.name, int64(c), 1, spec.MostClients); err != nil {
			return nil, err
		}
		if o.sweep && !o.has(concurrency.row) { // a default that the workers cannot share
			c = max(c, count(2*workers.in(o)))
		}
		all = append(all, int(c))
	}

	slices.Sort(all)
	all = slices.Compact(all)
	if len(all) == 0 || len(all) > mostLevels {
		return nil, concurrency.bad("has %d numbers; it must have from 1 to %d", len(all), mostLevels)
	}
	return all, nil
}

func (o *Options) resolveLoad(r *spec.Run) error {
	rules := spec.Rules{Scenario: scenarios.Combined, Stock: r.Stock, Rich: r.Rich}
	if chosen, err := pickSome(scenario.name, scenario.in(o), scenarios.All()...); err == nil && len(chosen) == 1 {
		rules.Scenario = chosen[0]
		if err := rules.Check(nil); err != nil {
			return err
		}
	}

	r.Claims, r.Clicks, r.Timeout = claims.in(o), rules.DefaultClicks(), timeout.in(o)
	if o.has(clicks.row) {
		r.Clicks = clicks.in(o)
	}
	r.Rounds, r.Dedicated = int(rounds.in(o)), connections.in(o) == "dedicated"
	if err := o.resolveSchedule(r); err != nil || o.has(claims.row) || r.Schedule != nil {
		return err
	}

	r.Claims = rules.DefaultClaims(r.Clicks, int64(r.Concurrency))
	if r.Claims > spec.MostClaims {
		return stock.bad("times twice --clicks is %d claims, over the limit of 1,000,000,000; lower one or give --claims", r.Claims)
	}
	return nil
}
