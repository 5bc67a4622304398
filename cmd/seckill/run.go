package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"seckill/internal/config"
	"seckill/internal/console"
	"seckill/internal/run"
	"seckill/report"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Fire bursts of claims at strategies, and check what they granted",
		Long: `Fire bursts of claims at strategies, and check what they granted.

With no URL, seckill starts throwaway servers from the redis-server and mongod
on PATH. Without redis-server it uses embedded miniredis.

--url aims the burst at your own HTTP service, and --lua at your own script.
A CONDITION is tests joined by &&: status=409, status=2xx, json.data.code=0,
json.data>0, json.code!=0, 'body~sold out'. For a script, a bare value will do.

Exit codes: 0 pass, 1 fail, 2 bad input, 3 inconclusive, 130 or 143 a signal.`,
		Example: `  seckill run --scenario=stock --c=500
  seckill run --scenario=combined --strategy=all --rounds=5
  seckill run --redis=redis://localhost:6379 --strict --format=json
  seckill run --scenario=combined --stock=100 --url 'http://localhost:8080/claim?user={{user}}'
  seckill run --scenario=combined --lua claim.lua`,
		Args: cobra.NoArgs,
	}
	options := config.Bind(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := options.Resolve()
		if err != nil {
			return err
		}
		ctx := untilSignal(cmd.Context())
		r, err := run.Run(ctx, cfg, console.Stderr())
		if err != nil {
			return err
		}
		r.Version = version()
		return finish(ctx, r, cfg.Format)
	}
	return cmd
}

// finish prints the report and returns its exit code. A signal wins over any
// verdict, unless it came too late to leave a mark on the report.
func finish(ctx context.Context, r *report.Report, format config.Format) error {
	var err error
	if format == config.JSON {
		err = report.JSON(os.Stdout, r)
	} else {
		err = report.Text(os.Stdout, r, console.Fancy(os.Stdout))
	}
	if err != nil {
		console.Stderr().Note("writing the report: " + err.Error())
	}
	switch {
	case ctx.Err() != nil && r.Partial:
		return context.Cause(ctx)
	case r.Verdict == report.Fail:
		return exitFail
	case r.Verdict == report.Inconclusive || err != nil:
		return exitInconclusive
	}
	return nil
}
