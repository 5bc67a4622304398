package engine

import (
	"cmp"
	"context"
	"iter"

	"seckill/internal/intercept/fault"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/traffic/load"
	"seckill/internal/traffic/plan"
	"seckill/scenarios"
)

func planOf(run *spec.Run, job spec.Job, share plan.Share) plan.Plan {
	share.WholeUsers = job.Journey
	return plan.Plan{
		Rules: run.Rules(job), Claims: run.Claims, Clicks: run.Clicks, Schedule: run.Schedule, Share: share,
		OneWave: run.Faults.Has(scenarios.Pause), // the other claims must pass the one that is paused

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

// burst is the sale.Sender of one process's share of the claims. Its Record and Pause must be set before Send.
type burst struct {
	load.Burst
	owner *sale.Owner
	stats load.Stats
}

func newBurst(owner *sale.Owner, seed int64, share plan.Share) *burst {
	run := owner.Run
	b := &burst{owner: owner, Burst: load.Burst{
		Plan: planOf(run, owner.Job, share), Concurrency: int(share.Of(int64(run.Concurrency))), Backlog: share.Of(run.Backlog),
		Timeout: run.Timeout, Retries: run.Retries,
	}}
	b.Plan.Seed = seed
	return b
}

// plan has the target's own names for its users, if it has any.
func (b *burst) plan() plan.Plan {
	named := b.Plan
	if users := b.owner.Session.Users; users != nil {
		named.User = users.Name
	}
	return named
}

func (b *burst) Users() iter.Seq[string] { return b.plan().Users() }

func (b *burst) Prepare(context.Context) error {
	session := b.owner.Session
	b.Plan, b.Faults = b.plan(), injectFaults(b.owner, b.Plan.Seed)
	b.Claim, b.Before, b.Cut, b.Ping = session.Claim, session.Journey.Before, session.Cut, session.Ping
	return nil
}

func (b *burst) Send(ctx context.Context) error {
	leaveProxy := func() error { return nil }
	if proxy := b.owner.Session.Proxy; proxy != nil {
		leaveProxy = proxy.Strike(b.Faults.Gates())
	}
	b.stats = b.Run(ctx)
	proxyFailed := leaveProxy()
	b.stats.CPULimited = b.stats.CPULimited && !b.owner.Job.InProcess
	b.owner.Log.NoteStats(b.stats)
	return cmp.Or(b.stats.Stopped, proxyFailed)
}

// injectFaults gives the owner's sale its faults and retries. It returns nil if there are none.
func injectFaults(owner *sale.Owner, seed int64) *fault.Injector {
	run, job := owner.Run, owner.Job
	if len(run.Faults) > 0 || run.Retries > 0 {
		owner.Faults = fault.New(run.Faults, fault.Config{
			Rules: run.Rules(job), Seed: seed, Claims: run.Claims, Clicks: run.Clicks, Restart: owner.Session.Restart,
			RestartAtRest: run.Service != nil && !owner.AuditSettlesClaims(),
			PauseAlone:    job.Locks || run.Service.IsProxied(), Proxied: run.Service.IsProxied(),
		})
	}
	return owner.Faults
}
