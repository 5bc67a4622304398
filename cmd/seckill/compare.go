package main

import (
	"github.com/spf13/cobra"

	"seckill/internal/config"
	"seckill/internal/run"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare OLD.json NEW.json",
		Short: "Say whether a run is worse than an earlier one",
		Long: `Say whether a run is worse than an earlier one: a new kind of violation in a
safe strategy, a missing result, or a slowdown. Timings are compared only over
five or more rounds of a second or more.

Exit codes: 0 no worse, 1 worse, 2 bad input or other settings, 3 cannot tell.`,
		Example: "  seckill compare main.json branch.json --tolerance=25% --out summary.md",
		Args:    files(2, 2),
	}
	var options config.OutputOptions
	var tolerance string
	config.BindTolerance(cmd.Flags(), &tolerance)
	options.Bind(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		to, err := options.Resolve(args...)
		if err != nil {
			return err
		}
		baseline, err := config.LoadBaseline(args[0], tolerance)
		if err != nil {
			return err
		}
		r, err := run.Compare(baseline, args[1])
		if err != nil {
			return err
		}
		return finish(cmd.Context(), r, to)
	}
	return cmd
}
