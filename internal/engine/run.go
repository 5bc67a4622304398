// Package engine runs suites: for each strategy and round it has a sale held, with the plan's claims
// sent in a burst from here or from workers, and hands its log to the results.
// It knows no driver and no flag.
package engine

import (
	"context"
	"errors"
	"time"

	"seckill/internal/engine/fleet"
	"seckill/internal/redact"
	"seckill/internal/results"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/sys/limits"
	"seckill/internal/target"
	"seckill/internal/traffic/plan"
)

// Engine holds sales.
type Engine struct {
	Open    target.Opener
	Console console.Console
	// Rendezvous is the kind of server where workers meet. A run without any needs none.
	Rendezvous store.Driver
}

// Run enters a suite's results in the builder. Cancelling ctx ends it early. The only error is
// bad input that was found before any claim was sent; whatever else goes wrong is in the builder.
func (e Engine) Run(ctx context.Context, suite *spec.Suite, builder *results.Builder) error {
	e.Console = e.Console.WithoutRepeats()
	for _, run := range suite.Runs {
		if err := checkMemory(run); err != nil {
			return err
		}
	}

	for i, run := range suite.Runs {
		r := runner{Engine: e, Run: run, suite: suite, builder: builder}
		if err := r.runJobs(ctx); err != nil {
			return err
		}
		if r.badInput != nil && i == 0 {
			return r.badInput
		}
	}
	return nil
}

func checkMemory(run *spec.Run) error {
	if run.Fleet != nil && run.Fleet.Cluster != nil {
		return nil // each pod checks its own share
	}
	processes := max(run.Workers, 1)
	if err := limits.CheckMemory(run.Clients(), min(run.Backlog, run.Claims), processes, run.Names.Fill); err != nil {
		return err
	}
	return limits.CheckSessions(run.Sessions(), run.Clients(), processes)
}

// runner does one of a suite's runs.
type runner struct {
	Engine
	*spec.Run
	suite   *spec.Suite
	builder *results.Builder

	target *target.Target
	fleet  *fleet.Fleet // nil without workers, and until there is work for them

	badInput error
}

func (r *runner) runJobs(ctx context.Context) (err error) {
	if r.target, err = r.Open(r.Run, r.ownLoad(), r.Console); err != nil {
		return err
	}
	defer r.target.Close()
	defer r.stopWorkers()
	if servers := r.target.Servers; servers != nil {
		servers.Start(ctx)
	}

	for _, job := range r.Jobs {
		facts := sale.FactsOf(r.Run, job)
		info, err := r.reach(ctx, job)
		if err != nil {
			_, optional := errors.AsType[target.Optional](err)
			r.builder.Skip(facts.Subject, err.Error(), !optional)
			continue
		}
		facts.Server, facts.Embedded, facts.Seed = info.Server, info.Embedded, r.suite.Seed
		hold := r.runRounds
		if r.Hunt > 0 {
			hold = r.hunt
		}
		r.builder.Add(hold(ctx, job, facts), job.Note, r.Thresholds)
	}
	return nil
}

// ownLoad is what this process asks of the servers. With workers, its only claims are the target's proofs.
func (r *runner) ownLoad() store.Load {
	load := loadOf(r.Run, plan.Share{})
	if r.Fleet != nil {
		load.Clients, load.Others = 1, load.Clients+r.Workers*store.WorkerConns
		load.Timeout = max(load.Timeout, store.AdminLimit)
	}
	return load
}

var errInterrupted = errors.New("the run was interrupted")

// reach gets the target and the workers ready for a job, or says why it cannot be run.
func (r *runner) reach(ctx context.Context, job spec.Job) (target.Info, error) {
	if ctx.Err() != nil {
		return target.Info{}, errInterrupted
	}
	info, err := r.target.Reach(ctx, job)
	switch {
	case err != nil:
		return info, err
	case r.Fleet != nil && r.fleet == nil:
		r.startWorkers(ctx)
		return r.reach(ctx, job) // that takes a while, and may find a server unusable
	case r.fleet.Err() != nil:
		return info, errors.New(redact.Excerpt(r.fleet.Err().Error()))
	}
	return info, nil
}

// runRounds holds a job's sales, up to the first that is cut short.
func (r *runner) runRounds(ctx context.Context, job spec.Job, facts sale.Facts) *results.Series {
	series, owner := results.NewSeries(facts), &sale.Owner{Target: r.target, Run: r.Run, Job: job}
	for number := 0; number < r.Rounds && !series.Stopped(); number++ {
		facts.Sale = target.NewID()
		next := &round{runner: r, owner: owner, number: number, log: sale.NewLog(facts)}
		began := time.Now()
		next.hold(ctx)

		var broken *round
		if number == r.Rounds-1 && r.needsConfirming(series.VerdictWith(next.log), next.log, time.Since(began)) {
			next.log.Confirmed, broken = r.confirm(ctx, job, facts)
		}
		next.endHistory()
		series.Add(next.log)
		if broken != nil {
			series.Add(broken.log)
			broken.saveKept(r.suite.History, r.Rounds, series)
		}
	}
	series.RequireRounds()
	return series
}
