package run_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/pflag"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"seckill/internal/config"
	"seckill/internal/console"
	"seckill/internal/run"
	"seckill/internal/servers"
	"seckill/report"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// configure splits args at its spaces, and takes each of whole as it is.
func configure(t *testing.T, args string, whole ...string) *config.Suite {
	t.Helper()
	return resolve(t, config.Bind, append(strings.Fields(args), whole...))
}

func configureSweep(t *testing.T, args string) *config.Suite {
	t.Helper()
	return resolve(t, config.BindSweep, strings.Fields(args))
}

func resolve(t *testing.T, bind func(*pflag.FlagSet) *config.Options, args []string) *config.Suite {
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
	return cfg
}

func execute(ctx context.Context, cfg *config.Suite) *report.Report {
	r, err := run.Run(ctx, cfg, console.Console{Out: io.Discard})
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

// alter replaces the claim of the first job, and keeps its set-up and audit.
func alter(cfg *config.Suite, claim claimFunc) *config.Suite {
	join := cfg.Runs[0].Jobs[0].Join
	cfg.Runs[0].Jobs[0].Join = func(stores catalogue.Stores, sale scenarios.Sale) scenarios.Strategy {
		return altered{join(stores, sale), claim, stores, sale}
	}
	return cfg
}

// at has something happen just before one claim of the first job.
func at(cfg *config.Suite, id int64, event func()) *config.Suite {
	return alter(cfg, func(ctx context.Context, c scenarios.Claim, strategy scenarios.Strategy, _ catalogue.Stores, _ scenarios.Sale) (scenarios.Outcome, error) {
		if c.ID == id {
			event()
		}
		return strategy.Claim(ctx, c)
	})
}

func redisClient(t *testing.T, server *servers.Server) *redis.Client {
	t.Helper()
	client := redis.NewClient(&redis.Options{Addr: server.Addr})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func mongoClient(t *testing.T, server *servers.Server) *mongo.Client {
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
