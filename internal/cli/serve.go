package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/spec"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// Serve is a checked `seckill serve`.
type Serve struct {
	Run     *spec.Run // of the one strategy
	Entry   catalogue.Entry
	Port    int
	Timeout time.Duration

	MaxInFlight, RateLimit int64 // 0 for no limit
	SoldOutCache           bool
}

// BindServe declares the flags of `seckill serve`, and returns what checks them.
func BindServe(flags *pflag.FlagSet) (resolve func() (*Serve, error)) {
	s, coupons, port := &Serve{}, count(100), count(8080)
	rules := flags.String("scenario", string(scenarios.Combined), "the sale's `rules`: per-user, stock or combined")
	on := flags.String("backend", "", "the `store`: redis, mongo, postgres or mysql (default: the first that has a URL, or else redis)")
	name := flags.String("strategy", "atomic", "a `name` from 'seckill list'")
	flags.Var(&coupons, "stock", "coupons in each sale, up to 100,000,000")
	flags.Var(&port, "port", "on 127.0.0.1; 0 takes a free one")
	flags.DurationVar(&s.Timeout, "timeout", 30*time.Second, "time limit of one claim, from 1ms to 1h")
	o := bind(flags, false, explainableServers()...)
	flags.Var((*count)(&s.MaxInFlight), "max-in-flight", "shed claims beyond this many at once; 0 is no limit")
	flags.Var((*count)(&s.RateLimit), "rate-limit", "shed claims beyond this many a second; 0 is no limit")
	flags.BoolVar(&s.SoldOutCache, "sold-out-cache", false, "answer from memory once a sale is sold out")

	return func() (*Serve, error) {
		given, err := o.resolveServers()
		if err != nil {
			return nil, err
		}
		if !flags.Changed("backend") {
			*on = string(guessEntry(*rules, "", *name, given).Backend)
		}
		if s.Entry, err = pickEntry(*rules, *on, *name); err != nil {
			return nil, err
		}
		s.Run, s.Port = runOf(s.Entry, int64(coupons), given), int(port)

		if s.Entry.Needs.Consumer {
			return nil, fmt.Errorf("%s needs a consumer for each sale, which serve does not run; see it with seckill run", s.Entry.Name)
		}
		if s.SoldOutCache && !s.Run.Rules(s.Run.Jobs[0]).HasStock() {
			return nil, errors.New("--sold-out-cache needs a scenario with a stock")
		}
		return s, cmp.Or(
			within("stock", s.Run.Stock, 0, cmp.Or(s.Entry.Needs.MaxStock, spec.MostStock)),
			within("port", int64(port), 0, math.MaxUint16),
			within("max-in-flight", s.MaxInFlight, 0, 1_000_000),
			within("rate-limit", s.RateLimit, 0, 1_000_000_000),
			withinTime("timeout", s.Timeout, time.Millisecond, time.Hour),
		)
	}
}
