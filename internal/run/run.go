// Package run is the one flow: open the backends, then for each strategy and
// round plan, load and check a sale, and conclude with a report.
package run

import (
	"cmp"
	"context"
	"fmt"

	"seckill/internal/check"
	"seckill/internal/config"
	"seckill/internal/console"
	"seckill/internal/result"
	"seckill/report"
	"seckill/scenarios"
)

type runner struct {
	*config.Run
	console console.Console
	report  *report.Report

	badInput error
}

// Run does what the config says. Cancelling ctx ends it early, with a partial
// report. The only error is bad input that was found before any claim was sent;
// whatever else goes wrong is in the report.
func Run(ctx context.Context, cfg *config.Run, out console.Console) (*report.Report, error) {
	r := runner{Run: cfg, console: out, report: &report.Report{
		Schema: report.Schema, Seed: cfg.Seed, Command: cfg.Command,
		Notes: []string{}, Skipped: []report.Skipped{}, Results: []report.Result{},
	}}
	stores := r.open(ctx)
	for i, job := range cfg.Jobs {
		store := stores[job.Backend]
		switch {
		case ctx.Err() != nil:
			r.skip(job, "the run was interrupted", true)
		case store.unusable != nil:
			r.skip(job, store.unusable.Error(), job.Required || store.lost)
		case job.Needs.ReplicaSet && store.Standalone:
			const reason = "it needs a replica set, and this MongoDB is standalone"
			r.skip(job, reason, job.Named)
			out.Note(fmt.Sprintf("skipped %s/%s: %s", job.Scenario, job.Name, reason))
		default:
			r.report.Results = append(r.report.Results, r.strategy(ctx, store, job))
		}
		// Jobs come by backend, and the next one's connections need the descriptors.
		if last := i+1 == len(cfg.Jobs) || cfg.Jobs[i+1].Backend != job.Backend; last && store.Backend != nil {
			store.Close()
		}
	}

	if r.badInput != nil {
		return nil, r.badInput
	}

	interrupted := ctx.Err() != nil
	r.report.Partial = r.report.Partial || interrupted
	result.Conclude(r.report, result.Policy{MustBreak: cfg.Expect == scenarios.Racy, Strict: cfg.Strict, Interrupted: interrupted})
	return r.report, nil
}

// strategy runs a job's rounds, up to the first that is cut short.
func (r *runner) strategy(ctx context.Context, store *store, job config.Job) report.Result {
	res := report.Result{Subject: subject(job), Server: store.Server, Embedded: store.Embedded, Expect: cmp.Or(r.Expect, job.Expect)}
	tally := result.NewTally(r.rules(job))
	cond := check.Conditions{Allow: r.Allow}
	for round := 0; round < r.Rounds && cond.Trouble == "" && !cond.Interrupted; round++ {
		s := &sale{runner: r, store: store, job: job, round: round}
		cond = s.hold(ctx, tally)
		res.Connections = cmp.Or(res.Connections, s.connections)
	}
	tally.Fill(&res, cond)
	r.report.Partial = r.report.Partial || res.Claims < r.Claims*int64(r.Rounds)
	return res
}

func (r *runner) rules(job config.Job) check.Sale {
	return check.Sale{
		Scenario: job.Scenario, Stock: r.Stock, Concurrency: r.Concurrency, Clicks: r.Clicks,
		Unprepared: r.Service != nil && r.Service.Setup == "",
	}
}

func subject(job config.Job) report.Subject {
	return report.Subject{Scenario: job.Scenario, Backend: job.Backend, Strategy: job.Name}
}

func (r *runner) skip(job config.Job, reason string, required bool) {
	r.report.Skipped = append(r.report.Skipped, report.Skipped{Subject: subject(job), Reason: reason, Required: required})
}
