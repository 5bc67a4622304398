package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/backend"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// Serve is a checked `seckill serve`.
type Serve struct {
	backend.Servers
	Entry   catalogue.Entry
	Stock   int64
	Port    int
	Timeout time.Duration

	MaxInFlight, RateLimit int64 // 0 for no limit
	SoldOutCache           bool
}

// BindServe declares the flags of `seckill serve`, and returns what checks them.
func BindServe(flags *pflag.FlagSet) (resolve func() (*Serve, error)) {
	s, port := &Serve{Stock: 100}, count(8080)
	flags.SortFlags = false
	scenario := flags.String("scenario", string(scenarios.Combined), "the sale's `rules`: per-user, stock or combined")
	store := flags.String("backend", "", "the `store`: redis or mongo (default: mongo if only it has a URL, else redis)")
	strategy := flags.String("strategy", "atomic", "a `name` from 'seckill list'")
	flags.Var((*count)(&s.Stock), "stock", "coupons in each sale, up to 100,000,000")
	flags.Var(&port, "port", "on 127.0.0.1; 0 takes a free one")
	flags.DurationVar(&s.Timeout, "timeout", 30*time.Second, "time limit of one claim, from 1ms to 1h")
	bindServers(flags)
	flags.Var((*count)(&s.MaxInFlight), "max-in-flight", "shed claims beyond this many at once; 0 is no limit")
	flags.Var((*count)(&s.RateLimit), "rate-limit", "shed claims beyond this many a second; 0 is no limit")
	flags.BoolVar(&s.SoldOutCache, "sold-out-cache", false, "answer from memory once a sale is sold out")

	return func() (_ *Serve, err error) {
		if s.Servers, err = resolveServers(flags); err != nil {
			return nil, err
		}
		if !flags.Changed("backend") {
			*store = string(guessEntry(*scenario, "", *strategy, s.Redis == nil && s.Mongo != nil).Backend)
		}
		if s.Entry, err = pickEntry(*scenario, *store, *strategy); err != nil {
			return nil, err
		}
		if s.Entry.Needs.Consumer {
			return nil, fmt.Errorf("%s needs a consumer for each sale, which serve does not run; see it with seckill run", s.Entry.Name)
		}
		if s.SoldOutCache && !s.Entry.Scenario.LimitsStock() {
			return nil, errors.New("--sold-out-cache needs a scenario with a stock")
		}
		s.Port = int(port)
		return s, cmp.Or(
			within("stock", s.Stock, 0, cmp.Or(s.Entry.Needs.MaxStock, mostStock)),
			within("port", int64(port), 0, math.MaxUint16),
			within("max-in-flight", s.MaxInFlight, 0, 1_000_000),
			within("rate-limit", s.RateLimit, 0, 1_000_000_000),
			withinAnHour("timeout", s.Timeout, time.Millisecond),
		)
	}
}

func pickEntry(scenario, store, strategy string) (catalogue.Entry, error) {
	rules, badScenario := Pick("scenario", scenario, scenarios.All()...)
	on, badBackend := Pick("backend", store, scenarios.Backends()...)
	if err := cmp.Or(badScenario, badBackend); err != nil {
		return catalogue.Entry{}, err
	}
	entries := offered([]scenarios.Scenario{rules}, []scenarios.Backend{on})
	name, err := Pick("strategy", strategy, names(entries)...)
	if err != nil {
		return catalogue.Entry{}, fmt.Errorf("for %s on %s, %w", rules, on, err)
	}
	return entries[slices.IndexFunc(entries, func(e catalogue.Entry) bool { return e.Name == name })], nil
}
