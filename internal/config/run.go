package config

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"seckill/internal/backend"
	"seckill/scenarios"
)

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

	// Redis and Mongo are nil if seckill is to start its own server.
	Redis *backend.RedisURL
	Mongo *backend.MongoURL

	Concurrency                 int
	Claims, Stock, Clicks, Seed int64
	Rounds                      int
	Timeout                     time.Duration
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
	for _, step := range []func(*Run) error{o.resolveLoad, o.resolveNames, o.resolveURLs, o.resolveJobs} {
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
		within("stock", o.Stock, 0, 100_000_000),
		within("clicks", o.Clicks, 1, 1_000_000),
		within("rounds", o.Rounds, 1, 1_000),
		within("seed", o.Seed, 0, math.MaxInt64),
	); err != nil {
		return err
	}
	if o.Timeout < time.Millisecond || o.Timeout > time.Hour {
		return fmt.Errorf("--timeout is %v; it must be from 1ms to 1h", o.Timeout)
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

func (o *Options) resolveURLs(r *Run) (err error) {
	if r.Redis, err = parseURL(o, "redis", o.Redis, backend.ParseRedis); err != nil {
		return err
	}
	r.Mongo, err = parseURL(o, "mongo", o.Mongo, backend.ParseMongo)
	return err
}

// parseURL returns nil if neither the flag nor its variable is set. An empty one
// is a mistake: falling back would test some other server than was meant.
func parseURL[URL backend.RedisURL | backend.MongoURL](o *Options, flag, text string, parse func(string) (*URL, error)) (*URL, error) {
	source, set := "--"+flag, o.given(flag)
	if !set {
		source = variable(flag)
		if text, set = os.LookupEnv(source); !set {
			return nil, nil
		}
	}
	if text = strings.TrimSpace(text); text == "" {
		return nil, fmt.Errorf("%s is empty; give a URL, or leave it unset to have seckill start a server", source)
	}
	url, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return url, nil
}

func variable(flag string) string { return "SECKILL_" + strings.ToUpper(flag) }
