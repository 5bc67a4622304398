package config

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

const allStrategies = "all"

// Job is one strategy to run, for all its rounds.
type Job struct {
	catalogue.Entry

	// Named is false for a strategy that came in with --strategy=all.
	Named bool

	// Required is true if the user asked for this backend, rather than for
	// whichever are available.
	Required bool
}

// AnyUses reports whether one of the jobs needs that backend.
func AnyUses(jobs []Job, name scenarios.Backend) bool {
	return slices.ContainsFunc(jobs, func(job Job) bool { return slices.Contains(job.Uses(), name) })
}

// resolveJobs orders the jobs by backend, then by scenario as given.
func (o *Options) resolveJobs(r *Run) error {
	chosen, err := pickSome("scenario", o.Scenario, scenarios.All()...)
	if err != nil {
		return err
	}
	strategies, err := pickSome("strategy", o.Strategy, append(names(catalogue.All()), allStrategies)...)
	if err != nil {
		return err
	}
	backends, asked, err := o.backends(r, strategies)
	if err != nil {
		return err
	}

	// A scenario that the user named must have every strategy. Of the default
	// three, those that lack one just go without.
	groups := [][]scenarios.Scenario{chosen}
	if o.given("scenario") {
		groups = slices.Collect(slices.Chunk(chosen, 1))
	}
	for _, group := range groups {
		has := names(offered(group, backends))
		for _, name := range strategies {
			if name != allStrategies && !slices.Contains(has, name) {
				return fmt.Errorf("there is no strategy %q for %s on %s; choose from %s", name, list(group), list(backends), list(has))
			}
		}
	}

	for _, backend := range backends {
		for _, scenario := range chosen {
			r.Jobs = append(r.Jobs, jobsOf(offered([]scenarios.Scenario{scenario}, []scenarios.Backend{backend}), strategies)...)
		}
	}
	// One that was not asked for by name does not bring in a second backend.
	r.Jobs = slices.DeleteFunc(r.Jobs, func(job Job) bool {
		return job.Needs.Mongo && !job.Named && !slices.Contains(backends, scenarios.Mongo)
	})
	require(r.Jobs, asked)
	return checkStock(r)
}

// backends also reports whether the user chose them.
func (o *Options) backends(r *Run, strategies []string) (backends []scenarios.Backend, asked bool, err error) {
	if o.given("backend") {
		backends, err = pickSome("backend", o.Backend, scenarios.Backends()...)
		return backends, true, err
	}
	backends = slices.DeleteFunc(scenarios.Backends(), func(name scenarios.Backend) bool { return !r.Given(name) })
	if len(backends) == 0 {
		return scenarios.Backends(), false, nil
	}
	// queue has only Kafka, whatever other URLs are given.
	if slices.Contains(strategies, "queue") && r.Kafka == nil {
		backends = append(backends, scenarios.Kafka)
	}
	// Those that keep their records in MongoDB decide in Redis.
	if r.Redis == nil && slices.ContainsFunc(catalogue.All(), func(e catalogue.Entry) bool { return e.Needs.Mongo && slices.Contains(strategies, e.Name) }) {
		backends = slices.Insert(backends, 0, scenarios.Redis)
	}
	return backends, true, nil
}

func jobsOf(entries []catalogue.Entry, strategies []string) (jobs []Job) {
	for _, e := range entries {
		named := slices.Contains(strategies, e.Name)
		if named || slices.Contains(strategies, allStrategies) {
			jobs = append(jobs, Job{Entry: e, Named: named})
		}
	}
	return jobs
}

// require also marks a named strategy that only one backend has: skipping it
// would leave the user's question unanswered.
func require(jobs []Job, asked bool) {
	for i, job := range jobs {
		elsewhere := slices.ContainsFunc(jobs, func(other Job) bool {
			return other.Name == job.Name && other.Scenario == job.Scenario && other.Backend != job.Backend
		})
		jobs[i].Required = asked || job.Named && !elsewhere
	}
}

func checkStock(r *Run) error {
	for _, job := range r.Jobs {
		if most := job.Needs.MaxStock; most > 0 && r.Stock > most {
			return fmt.Errorf("%s/%s on %s holds a stock of at most %s; lower --stock, or choose another --backend or --strategy",
				job.Scenario, job.Name, job.Backend, humanize.Comma(most))
		}
	}
	return nil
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
func Catalogue(scenario, backend []string) ([]catalogue.Entry, error) {
	chosen, err := pickAll("scenario", scenario, scenarios.All()...)
	if err != nil {
		return nil, err
	}
	backends, err := pickAll("backend", backend, scenarios.Backends()...)
	return offered(chosen, backends), err
}

// offered returns the entries for those scenarios and backends; nil means any.
func offered(chosen []scenarios.Scenario, backends []scenarios.Backend) []catalogue.Entry {
	return slices.DeleteFunc(catalogue.All(), func(e catalogue.Entry) bool {
		return chosen != nil && !slices.Contains(chosen, e.Scenario) || backends != nil && !slices.Contains(backends, e.Backend)
	})
}
