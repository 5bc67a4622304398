// Command seckill load-tests flash sales, and says whether they kept their rules.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	_ "time/tzdata" // the image has no other time zones

	"github.com/spf13/cobra"

	"seckill/internal/redact"
)

// exitCode ends the program with that code and no further word.
type exitCode int

const (
	exitFail         exitCode = 1
	exitUsage        exitCode = 2
	exitInconclusive exitCode = 3
	exitClosedPipe   exitCode = 141 // what a shell shows for SIGPIPE
)

func (c exitCode) Error() string { return fmt.Sprintf("exit %d", int(c)) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "seckill",
		Short:         "Load-test a flash sale, and count its double-grants and oversells",
		Example:       "  seckill run --scenario=stock --c=500\n  seckill explain --scenario=stock --strategy=naive\n  seckill run --scenario=stock --stock=100 'http://localhost:8080/claim?user={{user}}'\n  seckill list",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCaseInsensitive = true
	root.AddCommand(
		initCommand(), probeCommand(), runCommand(), huntCommand(), raceCommand(), sweepCommand(), explainCommand(), listCommand(), configsCommand(),
		serveCommand(), reportCommand(), compareCommand(), checkCommand(), workerCommand(),
	)
	completeValues(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	return root
}

func main() {
	surviveClosedPipes()
	err := rootCommand().Execute()
	code, decided := errors.AsType[exitCode](err)
	switch {
	case err == nil || decided:
	case readerLeft(err):
		code = exitClosedPipe
	default:
		code = exitUsage
		fmt.Fprintln(os.Stderr, "seckill:", redact.Secrets(err.Error()))
	}
	os.Exit(int(code))
}

// files requires from least to most arguments.
func files(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("write it as: %s", cmd.UseLine())
		}
		return nil
	}
}

// checkout is the tag or commit that make built this from.
var checkout string

func version() string {
	if checkout != "" {
		return checkout
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
