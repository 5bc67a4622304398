package cli

import (
	"fmt"
	"slices"
	"time"

	"seckill/internal/spec"
	"seckill/internal/store/drivers"
	"seckill/internal/target/builtin"
	"seckill/scenarios"
)

const (
	mostRetries = 100
	// faultyLockTTL keeps each lock that a crash leaves behind from stalling the sale for long.
	faultyLockTTL = time.Second
)

func (o *Options) resolveFaults(r *spec.Run) (err error) {
	if r.Faults, err = parseFaults(faults.in(o)); err != nil {
		return err
	}
	r.Retries, r.LockTTL, r.Durability = int(retries.in(o)), scenarios.DefaultLockTTL, durability.in(o)
	if r.Faults != nil {
		r.Dedicated, r.LockTTL = true, faultyLockTTL
	}
	if o.has(lockTTL.row) {
		r.LockTTL = lockTTL.in(o)
	}
	return nil
}

// applyFaults refuses faults that could not strike the jobs, and says what to expect of those under the rest.
func (o *Options) applyFaults(r *spec.Run) error {
	if r.Faults.Has(scenarios.Restart) {
		r.Jobs = slices.DeleteFunc(r.Jobs, func(job spec.Job) bool { return !job.Required && drivers.Of(job.Backend).Program == "" })
	}
	if !slices.ContainsFunc(r.Jobs, func(job spec.Job) bool { return job.Locks }) {
		if err := o.refuse("needs --strategy=lock", lockTTL.row); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(r.Jobs, func(job spec.Job) bool { return job.Durable && startsRealServer(r, job.Backend) }) {
		if err := o.refuse("is for a redis-server that seckill starts from PATH, and this run has none", durability.row); err != nil {
			return err
		}
		r.Durability = spec.NoDurability
	}

	for i, job := range r.Jobs {
		if err := checkFaults(r, job); err != nil {
			return err
		}
		if !job.Own { // the user's own code is held to the rules, whatever happens
			r.Jobs[i].Expect, r.Jobs[i].Note = expectation(r, job)
		}
	}
	return nil
}

// expectation is what a built-in strategy should do under the run's faults, and why if that is not the usual.
func expectation(r *spec.Run, job spec.Job) (_ scenarios.Expect, note string) {
	var hazards []scenarios.Fault
	for _, fault := range r.Faults {
		hazards = append(hazards, fault.Kind)
	}
	if r.Retries > 0 {
		hazards = append(hazards, scenarios.Retries)
	}

	entry, _ := builtin.InCatalogue(job)
	if job.Durable && r.Durability != spec.Always {
		entry = entry.Without(scenarios.Restart)
	}
	entry = entry.Under(hazards)
	if entry.UndoneBy != "" {
		note = fmt.Sprintf("It is not meant to survive %s: %s.", entry.UndoneBy, entry.Why)
	}
	return entry.Expect, note
}

func startsRealServer(r *spec.Run, name scenarios.Backend) bool {
	return r.Servers[name] == "" && drivers.Of(name).Installed()
}

func checkFaults(r *spec.Run, job spec.Job) error {
	least := int64(1)
	for _, fault := range r.Faults {
		if fault.Kind != scenarios.Pause { // each may cost a coupon, and one must be left to race for
			least += int64(max(r.Workers, 1))
		}
	}

	switch rules := r.Rules(job); {
	case r.Faults == nil:
		return nil
	case r.Service != nil && r.Faults.Has(scenarios.Crash):
		return faults.bad("crash would have to happen inside your service; with --start, restart kills all of it")
	case r.Service != nil && r.Faults.Has(scenarios.Pause) && !r.Service.IsProxied():
		return faults.bad("pause would have to happen inside your service; with --proxy, it strikes on the way to the database")
	case r.Service != nil && r.Faults.Has(scenarios.Restart) && r.Service.Start == "":
		return faults.bad("restart needs --start, the command that runs your service")
	case r.Service.IsProxied() && r.Fleet != nil:
		return faults.bad("does not go with both --proxy and --workers; leave out --workers")
	case rules.HasStock() && r.Stock < least:
		return stock.bad("must be %d or more, so that each --fault can strike while some is left", least)
	case rules.HasLimit() && r.Claims < least*r.Clicks:
		return claims.bad("must be %d or more, so that a user is left to race after each --fault has struck", least*r.Clicks)
	case r.Faults.Has(scenarios.Restart) && r.Service == nil:
		return checkRestart(r, job)
	}
	return nil
}

func checkRestart(r *spec.Run, job spec.Job) error {
	const limit = "restart kills only a real server that seckill has started"
	switch driver := drivers.Of(job.Backend); {
	case driver.Program == "":
		return faults.bad("%s, and it starts no %s; leave out %s", limit, driver.Title, job.Strategy)
	case r.Servers[job.Backend] != "":
		return faults.bad("%s; leave out --%s and %s", limit, job.Backend, servers[job.Backend].variable())
	case driver.Imitation != "" && !driver.Installed():
		return faults.bad("%s; put %s on PATH", limit, driver.Program)
	}
	return nil
}
