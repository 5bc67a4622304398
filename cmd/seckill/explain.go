package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"seckill/internal/app"
	"seckill/internal/cli"
	"seckill/internal/lesson"
	"seckill/internal/redact"
	"seckill/internal/spec"
	"seckill/internal/sys/console"
	"seckill/internal/sys/textfile"
	"seckill/scenarios"
)

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [URL]",
		Short: "Show the exact ordering of commands that breaks a strategy, or your service",
		Long: `Run a tiny sale on the real backend, one command at a time, in every ordering,
and show the shortest that breaks a rule.

For your own service, point a test copy of it at --proxy. The search then ends at the
first break, and names the two queries that crossed. The request, its conditions and
the sale's rules take the same flags and config as in 'seckill run'.

Exit codes: 0 unless a safe strategy or your service breaks (1), 2 bad input, 3 inconclusive, or no backend.`,
		Example: `  seckill explain --scenario=stock --strategy=naive --backend=redis
  seckill explain --strategy=compensate --claimants=A,A,B --stock=2 --out lesson.html
  seckill explain --step
  seckill explain --scenario=combined --url 'http://localhost:8080/claim?user={{user}}' \
    --setup ./reset.sh --proxy 15432=postgres://localhost:5432 --start 'DB_PORT=15432 npm start'`,
	}
	resolve := cli.BindExplain(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := resolve(args...)
		if err != nil {
			return err
		}
		ctx, notes := untilSignal(cmd.Context()), console.Stderr()
		l, err := app.Explain(ctx, cfg, os.Stdin, notes)
		if _, bad := errors.AsType[spec.BadInput](err); bad {
			return err
		}
		if err == nil {
			err = publishLesson(l, cfg.Output)
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			notes.Note(redact.Printable(err.Error()))
			return exitInconclusive
		case l.IsBroken() && l.Expect == scenarios.Safe:
			return exitFail
		case l.Status == scenarios.Inconclusive:
			return exitInconclusive
		}
		return nil
	}
	return cmd
}

func publishLesson(l *lesson.Lesson, to cli.Output) (err error) {
	renderers := map[string]func(io.Writer, *lesson.Lesson) error{"text": lesson.Text, "json": lesson.JSON, "html": lesson.HTML}
	for _, path := range to.Files {
		render := renderers[strings.ToLower(filepath.Ext(path))[1:]]
		err = errors.Join(err, textfile.Write(path, func(w io.Writer) error { return render(w, l) }))
	}
	return errors.Join(err, unlessReaderLeft(renderers[string(to.Format)](os.Stdout, l)))
}
