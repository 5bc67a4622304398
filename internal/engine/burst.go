package engine

import (
	"context"
	"sync/atomic"

	"seckill/internal/engine/fleet"
	"seckill/internal/intercept/fault"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/internal/traffic/plan"
	"seckill/internal/verdict"
)

func planOf(run *spec.Run, job spec.Job, share plan.Share) plan.Plan {
	share.WholeUsers = job.Journey
	return plan.Plan{
		Rules: run.Rules(job), Claims: run.Claims, Clicks: run.Clicks, Schedule: run.Schedule, Share: share,
		OneQuantityEach: run.Service != nil && run.Service.GrantID != "",
	}
}

// loadOf is what one process's share of the bursts asks of the servers.
func loadOf(run *spec.Run, share plan.Share) store.Load {
	var claims int64
	for _, job := range run.Jobs { // each scenario divides its claims a little differently
		claims = max(claims, planOf(run, job, share).Count())
	}
	return store.Load{
		Clients: int(max(min(share.Of(int64(run.Concurrency)), claims), 1)), Timeout: run.Timeout,
		Dedicated: run.Dedicated, Gated: len(run.Faults) > 0, Durability: run.Durability,
	}
}

// newBurst returns one process's share of a sale, ready but for its Record.
func newBurst(run *spec.Run, job spec.Job, seed int64, share plan.Share, joined *target.Sale) *load.Burst {
	b := &load.Burst{
		Plan: planOf(run, job, share), Concurrency: int(share.Of(int64(run.Concurrency))), Backlog: share.Of(run.Backlog),
		Timeout: run.Timeout, Retries: run.Retries, Claim: joined.Claim, Cut: joined.Cut, Ping: joined.Ping,
	}
	b.Plan.Seed = seed
	if roster, ok := joined.Session.(target.Roster); ok {
		b.Plan.User = roster.User
	}
	if traveller, ok := joined.Session.(target.Traveller); ok {
		b.Journey = traveller.Journey()
	}
	if len(run.Faults) > 0 || run.Retries > 0 {
		b.Faults = fault.New(run.Faults, fault.Config{
			Rules: run.Rules(job), Seed: seed, Claims: run.Claims, Clicks: run.Clicks, Restart: joined.Restart,
			PauseAlone: job.Locks || run.Service.IsProxied(), Proxied: run.Service.IsProxied(),
		})
	}
	return b
}

// getReady does what comes before the clock starts, in the process that will send the claims.
func getReady(ctx context.Context, burst *load.Burst, joined *target.Sale, loggedIn *atomic.Int64) error {
	if err := burst.LogIn(ctx, loggedIn); err != nil {
		return err
	}
	if err := joined.Warm(ctx); err != nil {
		return err
	}
	return burst.Stage(ctx)
}

// warm gets whoever will send the claims ready: the workers, or else this process.
func (s *sale) warm(ctx context.Context) (err error) {
	s.burst = newBurst(s.Run, s.job, s.seed(), plan.Share{}, s.joined)
	s.burst.Spread = s.spread
	if s.fleet == nil {
		return getReady(ctx, s.burst, s.joined, &s.loggedIn)
	}
	order := fleet.Sale{ID: s.trial.Sale, Job: s.job, Seed: s.seed(), Records: s.suite.History != ""}
	if roster, ok := s.joined.Session.(target.Roster); ok {
		if order.Users, err = roster.ExportUsers(); err != nil {
			return err
		}
	}
	return s.fleet.Prepare(ctx, order)
}

// fire has them send the claims, and enters those in the trial and its history.
func (s *sale) fire(ctx context.Context) (fired fleet.Fired) {
	s.beginView()
	defer s.freezeView()
	if s.fleet == nil {
		s.burst.Record = func(claim *load.Ended, err error) {
			if s.history != nil {
				s.record(claim.Cancels, claim.Record)
			}
			s.watched.Lock()
			s.trial.Add(claim, err)
			s.watched.Unlock()
			if s.keeps {
				s.kept = append(s.kept, verdict.Sent{Ended: *claim, Err: err})
			}
		}
		fired.Stats = s.burst.Run(ctx)
	} else {
		fired = s.fleet.Fire(ctx, s.takePart)
		s.trial.Timing, s.trial.Incomplete = fired.Timing, fired.Timing == nil
	}
	s.trial.Elapsed, s.trial.PeakInFlight, s.trial.Pacing = fired.Elapsed, fired.PeakInFlight, fired.Pacing
	s.trial.Outage = fired.Outage
	return fired
}

func (s *sale) takePart(part fleet.Part) {
	s.record(part.Cancels, part.Records...)
	s.watched.Lock()
	defer s.watched.Unlock()
	for _, grant := range part.Named {
		s.trial.Add(&grant, nil)
	}
	s.trial.Merge(part.Ledger)
}
