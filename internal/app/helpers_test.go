package app_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/pflag"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"seckill/internal/app"
	"seckill/internal/cli"
	"seckill/internal/spec"
	"seckill/internal/store/throwaway"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	"seckill/internal/target/builtin"
	"seckill/internal/target/lua"
	"seckill/report"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// suite is a checked command line, and what it is aimed at.
type suite struct {
	*cli.Suite
	open target.Opener
}

// configure splits args at its spaces, and takes each of whole as it is.
func configure(t *testing.T, args string, whole ...string) *suite {
	t.Helper()
	return resolve(t, cli.Bind, append(strings.Fields(args), whole...))
}

func configureSweep(t *testing.T, args string) *suite {
	t.Helper()
	return resolve(t, cli.BindSweep, strings.Fields(args))
}

func resolve(t *testing.T, bind func(*pflag.FlagSet) *cli.Options, args []string) *suite {
	t.Helper()
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	bound := bind(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	cfg, err := bound.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return &suite{cfg, app.Open}
}

func execute(ctx context.Context, cfg *suite) *report.Report {
	r, err := app.Run(ctx, cfg.Suite, cfg.open, console.Console{Out: io.Discard})
	if err != nil {
		panic(err) // bad input is tested through the command line
	}
	return r
}

func seckill(t *testing.T, args string, whole ...string) *report.Report {
	t.Helper()
	return execute(t.Context(), configure(t, args, whole...))
}

func only(t *testing.T, r *report.Report) report.Result {
	t.Helper()
	if len(r.Results) != 1 {
		t.Fatalf("%d results, want 1; skipped: %v", len(r.Results), r.Skipped)
	}
	return r.Results[0]
}

// claimFunc makes one claim, given the real strategy's own.
type claimFunc func(ctx context.Context, c scenarios.Claim, strategy scenarios.Strategy, stores catalogue.Stores, sale scenarios.Sale) (scenarios.Outcome, error)

type altered struct {
	scenarios.Strategy
	claim  claimFunc
	stores catalogue.Stores
	sale   scenarios.Sale
}

func (a altered) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return a.claim(ctx, c, a.Strategy, a.stores, a.sale)
}

func (a altered) Remove(ctx context.Context) error {
	return a.Strategy.(interface{ Remove(context.Context) error }).Remove(ctx)
}

// wrap puts another strategy around the first job's.
func wrap(cfg *suite, around func(scenarios.Strategy, catalogue.Stores, scenarios.Sale) scenarios.Strategy) *suite {
	first := cfg.Runs[0].Jobs[0]
	find := builtin.Finder(builtin.InCatalogue)
	if cfg.Runs[0].Script != nil {
		find, _ = lua.Finder(cfg.Runs[0], console.Console{Out: io.Discard}) // its flags have been checked
	}
	cfg.open = builtin.Finder(func(job spec.Job) (catalogue.Entry, bool) {
		entry, found := find(job)
		if job.Strategy != first.Strategy || job.Scenario != first.Scenario || job.Backend != first.Backend {
			return entry, found
		}
		join := entry.Join
		entry.Join = func(clients catalogue.Clients, sale scenarios.Sale) scenarios.Strategy {
			return around(join(clients, sale), catalogue.StoresOf(clients), sale)
		}
		return entry, found
	}).Open
	return cfg
}

// alter replaces the claim of the first job, and keeps its set-up and audit.
func alter(cfg *suite, claim claimFunc) *suite {
	return wrap(cfg, func(inner scenarios.Strategy, stores catalogue.Stores, sale scenarios.Sale) scenarios.Strategy {
		return altered{inner, claim, stores, sale}
	})
}

// at has something happen just before one claim of the first job.
func at(cfg *suite, id int64, event func()) *suite {
	return alter(cfg, func(ctx context.Context, c scenarios.Claim, strategy scenarios.Strategy, _ catalogue.Stores, _ scenarios.Sale) (scenarios.Outcome, error) {
		if c.ID == id {
			event()
		}
		return strategy.Claim(ctx, c)
	})
}

func redisClient(t *testing.T, server *throwaway.Server) *redis.Client {
	t.Helper()
	client := redis.NewClient(&redis.Options{Addr: server.Addr})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func mongoClient(t *testing.T, server *throwaway.Server) *mongo.Client {
	t.Helper()
	client, err := mongo.Connect(options.Client().ApplyURI(server.URL))
	check(t, err)
	t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	return client
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
