package main

import (
	"github.com/spf13/cobra"

	"seckill/internal/cli"
)

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep [URL]",
		Short: "Run at several concurrencies, to see where a race begins and a lock collapses",
		Long: `Run at several concurrencies, to see where a race begins and a lock collapses.

It has the flags and exit codes of 'seckill run', and --c is a list. The report
sets throughput, p99 and violations against it; the HTML report plots them.`,
		Example: `  seckill sweep --scenario=stock --backend=redis
  seckill sweep --scenario=stock --strategy=naive,atomic,lock --c=1,2,10,100,500 --out sweep.html`,
	}
	return withRun(cmd, cli.BindSweep(cmd.Flags()))
}
