package main

import (
	"context"
	"errors"
	"os"

	"seckill/internal/config"
	"seckill/internal/console"
	"seckill/internal/output"
	"seckill/report"
)

// finish publishes the report and returns its exit code. A signal wins over any
// verdict, unless it came too late to leave a mark on the report.
func finish(ctx context.Context, r *report.Report, to config.Output) error {
	r.Version = version()
	err := publish(r, to)
	switch {
	case ctx.Err() != nil && r.Partial:
		return context.Cause(ctx)
	case r.Verdict == report.Fail:
		return exitFail
	case r.Verdict == report.Inconclusive:
		return exitInconclusive
	}
	return err
}

// publish saves the files first, since a closed stdout ends the process.
func publish(r *report.Report, to config.Output) error {
	err := output.Save(r, to.Files)
	if to.Format == config.JSON {
		err = errors.Join(err, report.JSON(os.Stdout, r))
	} else {
		err = errors.Join(err, report.Text(os.Stdout, r, console.Fancy(os.Stdout)))
	}
	if err != nil {
		console.Stderr().Note("writing the report: " + err.Error())
		return exitInconclusive
	}
	return nil
}
