package app

import (
	"context"

	"seckill/internal/cli"
	"seckill/internal/race"
	"seckill/internal/results"
	"seckill/internal/spec"
	"seckill/internal/sys/console"
	httptarget "seckill/internal/target/http"
	"seckill/report"
)

// Race races the pairs of a suite's one run. Cancelling ctx ends it early, with the pairs so far. The only error is bad input.
func Race(ctx context.Context, suite *cli.Suite, commandOf func(spec.Pair) string, out console.Console) (*report.Report, error) {
	var env httptarget.Environment
	defer env.Close()
	run := suite.Runs[0]
	pairs, err := race.Run(ctx, run, suite.Seed, env.Around(Open), out)
	if err != nil {
		return nil, err
	}
	for i := range pairs {
		pairs[i].Command = commandOf(run.Service.Race.Pairs[i])
	}
	r := results.OfRace(pairs, ctx.Err() != nil)
	r.Seed, r.Command = suite.Seed, suite.Command
	return r, nil
}
