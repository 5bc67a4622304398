package config

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"seckill/internal/backend"
	"seckill/internal/httptarget"
	"seckill/scenarios"
)

const mostStock = 100_000_000

// Format is what goes to stdout.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
)

// Run is a checked run.
type Run struct {
	Jobs []Job

	backend.Servers
	Service *httptarget.Service // nil without --url

	Concurrency                 int
	Claims, Stock, Clicks, Seed int64
	Rounds                      int
	Timeout, Settle             time.Duration
	Dedicated, Keep             bool

	Expect scenarios.Expect // empty leaves it to the catalogue
	Allow  []scenarios.Rule
	Strict bool

	Format  Format
	Command string // repeats the run
}

// Resolve checks the options, and fills in what follows from them.
func (o *Options) Resolve() (*Run, error) {
	r := &Run{Keep: o.Keep, Strict: o.Strict}
	for _, step := range []func(*Run) error{o.resolveLoad, o.resolveNames, o.resolveTarget} {
		if err := step(r); err != nil {
			return nil, err
		}
	}
	r.Command = o.command(r.Seed)
	return r, nil
}

func (o *Options) resolveLoad(r *Run) error {
	const mostClaims = 1_000_000_000
	if err := cmp.Or(
		within("concurrency", o.Concurrency, 1, 1_000_000),
		within("stock", o.Stock, 0, mostStock),
		within("clicks", o.Clicks, 1, 1_000_000),
		within("rounds", o.Rounds, 1, 1_000),
		within("seed", o.Seed, 0, math.MaxInt64),
		checkTimeout(o.Timeout),
	); err != nil {
		return err
	}
	r.Concurrency, r.Rounds = int(o.Concurrency), int(o.Rounds)
	r.Claims, r.Stock, r.Clicks, r.Seed, r.Timeout = o.Claims, o.Stock, o.Clicks, o.Seed, o.Timeout
	if !o.given("seed") {
		r.Seed = rand.Int64N(10_000)
	}
	if !o.given("claims") {
		if r.Claims = max(2000, 4*o.Concurrency, 2*o.Stock*o.Clicks); r.Claims > mostClaims {
			return fmt.Errorf("twice --stock times --clicks is %d claims, over the limit of 1,000,000,000; lower one or give --claims", r.Claims)
		}
	}
	return within("claims", r.Claims, 1, mostClaims)
}

func (o *Options) resolveNames(r *Run) (err error) {
	if r.Format, err = Pick("format", o.Format, Text, JSON); err != nil {
		return err
	}
	if r.Allow, err = pickAll("allow", o.Allow, scenarios.Rules()...); err != nil {
		return err
	}
	if o.given("expect") {
		if r.Expect, err = Pick("expect", o.Expect, scenarios.Safe, scenarios.Racy); err != nil {
			return err
		}
	}
	connections, err := Pick("redis-connections", o.RedisConnections, "shared", "dedicated")
	r.Dedicated = connections == "dedicated"
	return err
}

func checkTimeout(timeout time.Duration) error {
	if timeout < time.Millisecond || timeout > time.Hour {
		return fmt.Errorf("--timeout is %v; it must be from 1ms to 1h", timeout)
	}
	return nil
}
