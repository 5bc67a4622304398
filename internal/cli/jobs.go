package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/internal/spec"
	"seckill/internal/store/drivers"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

const allStrategies = "all"

// jobOf returns the job of a built-in strategy.
func jobOf(e catalogue.Entry, dedicated bool) spec.Job {
	job := spec.Job{Scenario: e.Scenario, Backend: e.Backend, Strategy: e.Name, Expect: e.Expect, Locks: e.Needs.Lock}
	return onStore(job, e.Uses(), dedicated || e.Needs.Dedicated)
}

// onStore adds to a job what follows from its stores.
func onStore(job spec.Job, uses []scenarios.Backend, dedicated bool) spec.Job {
	driver := drivers.Of(job.Backend)
	job.Uses, job.Shared, job.Durable = uses, driver.Shares(dedicated), driver.Durable
	return job
}

// resolveJobs orders the jobs by backend, then by scenario as given.
func (o *Options) resolveJobs(r *spec.Run) error {
	chosen, err := pickSome(scenario.name, scenario.in(o), scenarios.All()...)
	if err != nil {
		return err
	}
	wanted, err := pickSome(strategies.name, strategies.in(o), strategies.offers...)
	if err != nil {
		return err
	}
	stores, asked, err := o.chooseStores(r, wanted)
	if err != nil {
		return err
	}
	if err := o.checkOffered(chosen, stores, wanted); err != nil {
		return err
	}

	for _, name := range stores {
		for _, rules := range chosen {
			for _, e := range offered([]scenarios.Scenario{rules}, []scenarios.Backend{name}) {
				job := jobOf(e, r.Dedicated)
				job.Named = slices.Contains(wanted, e.Name)
				// One that was not asked for by name does not bring in a second store.
				needsAnother := slices.ContainsFunc(e.Uses(), func(other scenarios.Backend) bool { return !slices.Contains(stores, other) })
				if !job.Named && (needsAnother || !slices.Contains(wanted, allStrategies)) {
					continue
				}
				if most := e.Needs.MaxStock; most > 0 && r.Stock > most {
					return spec.BadInput{Setting: stock.name, Err: fmt.Errorf("%s/%s on %s holds a stock of at most %s; "+
						"lower --stock, or choose another --backend or --strategy", e.Scenario, e.Name, e.Backend, humanize.Comma(most))}
				}
				r.Jobs = append(r.Jobs, job)
			}
		}
	}
	require(r.Jobs, asked)
	return nil
}

// checkOffered requires a scenario that the user named to have every strategy.
// Of the default three, those that lack one just go without.
func (o *Options) checkOffered(chosen []scenarios.Scenario, stores []scenarios.Backend, wanted []string) error {
	groups := [][]scenarios.Scenario{chosen}
	if o.has(scenario.row) {
		groups = slices.Collect(slices.Chunk(chosen, 1))
	}
	for _, group := range groups {
		has := names(offered(group, stores))
		for _, name := range wanted {
			if name != allStrategies && !slices.Contains(has, name) {
				return spec.BadInput{Setting: strategies.name, Err: fmt.Errorf(
					"there is no strategy %q for %s on %s; choose from %s%s",
					name, list(group), list(stores), list(has), elsewhere(name, group))}
			}
		}
	}
	return nil
}

// elsewhere points to the servers that have a strategy, and that a run uses only on request.
func elsewhere(name string, chosen []scenarios.Scenario) string {
	var stores []string
	for _, e := range offered(chosen, nil) {
		if e.Name == name && drivers.Of(e.Backend).OnRequest && !slices.Contains(stores, string(e.Backend)) {
			stores = append(stores, string(e.Backend))
		}
	}
	if stores == nil {
		return ""
	}
	return ", or give --backend=" + strings.Join(stores, ",")
}

// chooseStores also reports whether the user chose them.
func (o *Options) chooseStores(r *spec.Run, wanted []string) (stores []scenarios.Backend, asked bool, err error) {
	if o.has(backends.row) {
		stores, err = pickSome(backends.name, backends.in(o), scenarios.Backends()...)
		return stores, true, err
	}
	if len(r.Servers) == 0 {
		onRequest := func(name scenarios.Backend) bool { return drivers.Of(name).OnRequest }
		return slices.DeleteFunc(scenarios.Backends(), onRequest), false, nil
	}

	// A design that has a queue or two stores exists on one backend only, whatever other URLs are given.
	bringsItsOwn := func(name scenarios.Backend) bool {
		return slices.ContainsFunc(catalogue.All(), func(e catalogue.Entry) bool {
			return e.Backend == name && slices.Contains(wanted, e.Name) && (e.Needs.Consumer || len(e.Uses()) > 1)
		})
	}
	unused := func(name scenarios.Backend) bool { return r.Servers[name] == "" && !bringsItsOwn(name) }
	return slices.DeleteFunc(scenarios.Backends(), unused), true, nil
}

// require also marks a named strategy that only one backend has: skipping it
// would leave the user's question unanswered.
func require(jobs []spec.Job, asked bool) {
	for i, job := range jobs {
		elsewhere := slices.ContainsFunc(jobs, func(other spec.Job) bool {
			return other.Strategy == job.Strategy && other.Scenario == job.Scenario && other.Backend != job.Backend
		})
		jobs[i].Required = asked || job.Named && !elsewhere
	}
}

func names(entries []catalogue.Entry) (names []string) {
	for _, e := range entries {
		if !slices.Contains(names, e.Name) {
			names = append(names, e.Name)
		}
	}
	return names
}

// Catalogue returns the entries that the flags of `seckill list` select.
func Catalogue(someScenarios, someBackends []string) ([]catalogue.Entry, error) {
	chosen, err := pickAll(scenario.name, someScenarios, scenarios.All()...)
	if err != nil {
		return nil, err
	}
	stores, err := pickAll(backends.name, someBackends, scenarios.Backends()...)
	return offered(chosen, stores), err
}

// offered returns the entries for those scenarios and stores; nil means any.
func offered(chosen []scenarios.Scenario, stores []scenarios.Backend) []catalogue.Entry {
	return slices.DeleteFunc(catalogue.All(), func(e catalogue.Entry) bool {
		return chosen != nil && !slices.Contains(chosen, e.Scenario) || stores != nil && !slices.Contains(stores, e.Backend)
	})
}
