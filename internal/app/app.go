// Package app is what each subcommand does, with every kind of target and server linked in.
package app

import (
	"context"
	"strings"

	"seckill/internal/advice"
	"seckill/internal/cli"
	"seckill/internal/engine"
	"seckill/internal/engine/fleet"
	"seckill/internal/judge"
	"seckill/internal/results"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/store/drivers"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	"seckill/internal/target/builtin"
	httptarget "seckill/internal/target/http"
	"seckill/internal/target/lua"
	"seckill/report"
)

// Open is the target.Opener of any run.
func Open(run *spec.Run, load store.Load, out console.Console) (*target.Target, error) {
	open := builtin.Finder(builtin.InCatalogue).Open
	switch {
	case run.Service != nil:
		open = httptarget.Open
	case run.Script != nil:
		open = lua.Open
	}
	return open(run, load, out)
}

// Run holds a suite's sales at the targets that open returns. Cancelling ctx ends it early,
// with a partial report. The only error is bad input that was found before any claim was sent.
func Run(ctx context.Context, suite *cli.Suite, open target.Opener, out console.Console) (*report.Report, error) {
	var env httptarget.Environment
	defer env.Close()
	return hold(ctx, suite, env.Around(open), out)
}

func hold(ctx context.Context, suite *cli.Suite, open target.Opener, out console.Console) (*report.Report, error) {
	builder := newBuilder()
	builder.Advisor = advice.Advisor{Hunt: suite.Hunt, ExplainCommand: suite.Explain}
	e := engine.Engine{Open: open, Console: out, Rendezvous: drivers.Redis}
	if err := e.Run(ctx, &suite.Suite, builder); err != nil {
		return nil, err
	}
	r := builder.Conclude(judge.Policy{Strict: suite.Strict, Interrupted: ctx.Err() != nil}, suite.Baseline)
	r.Seed, r.Command = suite.Seed, suite.Command
	return r, nil
}

func newBuilder() *results.Builder {
	builder := results.NewBuilder()
	builder.Annotate = builtin.Annotate
	return builder
}

// Work is one worker's part in a run.
func Work(ctx context.Context, ticket fleet.Ticket, index int) error {
	return engine.Engine{Open: Open, Rendezvous: drivers.Redis}.Work(ctx, ticket, index)
}

// Manifests is what a dry run prints.
func Manifests(suite *cli.Suite) string {
	var documents []string
	for _, run := range suite.Runs {
		if run.Fleet != nil && run.Fleet.Cluster != nil {
			documents = append(documents, fleet.Manifests(run)...)
		}
	}
	return strings.Join(documents, "---\n")
}
