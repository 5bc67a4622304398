package raced

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"seckill/internal/app"
	"seckill/internal/cli"
	"seckill/internal/spec"
	"seckill/internal/sys/console"
	"seckill/report"
)

// Race does what `seckill race` does with those arguments, in this process.
func Race(ctx context.Context, args ...string) (*report.Report, error) {
	flags := pflag.NewFlagSet("race", pflag.ContinueOnError)
	options := cli.BindRace(flags)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	suite, err := options.Resolve()
	if err != nil {
		return nil, err
	}
	commandOf := func(pair spec.Pair) string { return options.RaceCommand(suite, pair) }
	return app.Race(ctx, suite, commandOf, console.Console{Out: io.Discard})
}
