package main

import (
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"seckill/internal/app"
	"seckill/internal/cli"
	"seckill/internal/sys/console"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [URL]",
		Short: "Fire bursts of claims at strategies, and check what they granted",
		Long:  "Fire bursts of claims at strategies, and check what they granted.",
		Example: `  seckill run --scenario=stock --c=500
  seckill run --scenario=combined --strategy=all --rounds=5
  seckill run --scenario=stock --backend=redis --rate=20000 --duration=10s
  seckill run --scenario=stock --strategy=atomic,idempotent --fault=lost-reply:0.05 --retries=2
  seckill run --redis=redis://localhost:6379 --strict --format=json
  seckill run --redis="$SECKILL_REDIS" --workers=8 --image=example.com/seckill:1.0
  seckill run --config ci --threshold 'p99<50ms' --out junit.xml --out report.html
  seckill run --scenario=combined --stock=100 --url 'http://localhost:8080/claim?user={{user}}'
  seckill run --scenario=combined --lua claim.lua`,
	}
	return withRun(cmd, cli.Bind(cmd.Flags()))
}

// groupHelp puts the common flags on the first screen, and the rest in groups after the examples.
func groupHelp(cmd *cobra.Command, options *cli.Options) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		_, err := fmt.Fprintf(cmd.OutOrStderr(), "Usage:\n  %s\n\n%s\nExamples:\n%s\n\n%s",
			cmd.UseLine(), options.CommonHelp(), cmd.Example, options.GroupedHelp())
		return err
	})
}

// resolve checks a command line, and prints what there is to say of it.
func resolve(options *cli.Options, urls []string) (*cli.Suite, error) {
	if err := options.TakeURLs(urls); err != nil {
		return nil, err
	}
	suite, err := options.Resolve()
	if err != nil {
		return nil, err
	}
	for _, note := range suite.Notes {
		console.Stderr().Note(note)
	}
	return suite, nil
}

// withRun has a command run the suite that its options describe.
func withRun(cmd *cobra.Command, options *cli.Options) *cobra.Command {
	groupHelp(cmd, options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := resolve(options, args)
		if err != nil {
			return err
		}
		if cfg.DryRun {
			_, err := io.WriteString(cmd.OutOrStdout(), app.Manifests(cfg))
			return err
		}

		// A burst's live heap is a few megabytes, so Go would collect, and scan every claim's stack, many times a second.
		// These pages are never touched. They only count towards the next collection.
		slack := make([]byte, 24<<20)
		defer runtime.KeepAlive(slack)

		ctx := untilSignal(cmd.Context())
		r, err := app.Run(ctx, cfg, app.Open, console.Stderr())
		if err != nil {
			return err
		}
		return finish(ctx, r, cfg.Output)
	}
	return cmd
}
