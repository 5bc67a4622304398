package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"seckill/internal/app"
	"seckill/internal/cli"
	"seckill/internal/probe"
	"seckill/internal/spec"
	"seckill/internal/sys/console"
	httptarget "seckill/internal/target/http"
)

func probeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "probe [URL]",
		Short: "Send one user's claim twice, and show each request, its reply and how that is read",
		Long: `Send one user's journey twice, one request at a time, and show how each reply is read.
It takes the settings of 'seckill run', runs --setup and --audit, and uses up real stock.
Exit codes: 0 both claims were understood, 2 bad input, 3 one was not.`,
		Example: "  seckill probe --config seckill.yaml",
	}
	options := cli.BindProbe(cmd.Flags())
	groupHelp(cmd, options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		suite, err := resolve(options, args)
		if err != nil {
			return err
		}
		runs := slices.DeleteFunc(suite.Runs, func(run *spec.Run) bool { return !run.Jobs[0].Own })
		if len(runs) == 0 {
			return errors.New("probe is for your own code; give --url, --lua, or a --config that has one")
		}

		ctx, notes := untilSignal(cmd.Context()), console.Stderr()
		var env httptarget.Environment
		defer env.Close()
		var exit error
		for _, run := range runs {
			if run.Name != "" {
				fmt.Println(run.Name + ":")
			}
			understood, err := probe.Run(ctx, run, env.Around(app.Open), os.Stdout, notes)
			_, bad := errors.AsType[spec.BadInput](err)
			switch {
			case ctx.Err() != nil:
				return context.Cause(ctx)
			case bad:
				return err
			case err != nil:
				notes.Note(err.Error())
			}
			if !understood {
				exit = exitInconclusive
			}
		}
		return exit
	}
	return cmd
}
