package cli

import (
	"cmp"
	"fmt"
	"slices"

	"seckill/internal/spec"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// What explain and serve have in common: they take one strategy.

func runOf(e catalogue.Entry, coupons int64, given map[scenarios.Backend]string) *spec.Run {
	job := jobOf(e, false)
	job.Named, job.Required = true, true
	return &spec.Run{Jobs: []spec.Job{job}, Servers: given, Load: spec.Load{Stock: coupons}}
}

func pickEntry(scenarioText, storeText, strategyText string) (catalogue.Entry, error) {
	rules, badScenario := Pick(scenario.name, scenarioText, scenarios.All()...)
	on, badBackend := Pick(backends.name, storeText, scenarios.Backends()...)
	if err := cmp.Or(badScenario, badBackend); err != nil {
		return catalogue.Entry{}, err
	}
	name, err := Pick(strategies.name, strategyText, names(offered([]scenarios.Scenario{rules}, []scenarios.Backend{on}))...)
	if err != nil {
		return catalogue.Entry{}, fmt.Errorf("for %s on %s, %w", rules, on, err)
	}
	e, _ := catalogue.Find(rules, on, name)
	return e, nil
}

// guessEntry fills in a scenario and a store that have the strategy, if there are any.
// A store that has an address comes first.
func guessEntry(scenarioText, storeText, strategyText string, given map[scenarios.Backend]string) catalogue.Entry {
	withAddress := slices.DeleteFunc(scenarios.Backends(), func(name scenarios.Backend) bool { return given[name] == "" })
	stores := slices.Concat(withAddress, scenarios.Backends())
	for _, on := range stores {
		for _, rules := range []scenarios.Scenario{scenarios.Stock, scenarios.Combined, scenarios.PerUser} {
			e, err := pickEntry(cmp.Or(scenarioText, string(rules)), cmp.Or(storeText, string(on)), strategyText)
			if err == nil {
				return e
			}
		}
	}
	return catalogue.Entry{Scenario: scenarios.Stock, Backend: stores[0]}
}
