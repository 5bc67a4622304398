package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"seckill/internal/backend"
	"seckill/internal/config"
	"seckill/internal/httptarget"
	"seckill/internal/plan"
	"seckill/scenarios"
)

// store is a backend, as this run has found it.
type store struct {
	backend.Backend
	backend.Info

	required bool
	unusable error
	lost     bool // it became unusable in mid-run
}

// stores is a run's backends.
type stores map[scenarios.Backend]*store

// of returns the store of a job. One that pairs two is found unusable by itself,
// and the jobs after it find out which of the two that is.
func (all stores) of(job config.Job) *store {
	decides := all[job.Backend]
	if !job.Needs.Mongo || decides.unusable != nil {
		return decides
	}
	records := all[scenarios.Mongo]
	if records.unusable != nil {
		return records
	}
	return &store{Backend: backend.Pair(decides.Backend, records.Backend), Info: decides.With(records.Info)}
}

// closeAllBut closes the stores that none of the jobs uses.
func (all stores) closeAllBut(jobs []config.Job) {
	for name, s := range all {
		if s.Backend != nil && !config.AnyUses(jobs, name) {
			s.Close()
			s.Backend = nil
		}
	}
}

// open opens the backends side by side. If a required one is unusable they all
// count as such, so that the user hears of it at once.
func (r *runner) open(ctx context.Context) stores {
	stores := stores{}
	for _, job := range r.Jobs {
		for _, name := range job.Uses() {
			stores[name] = cmp.Or(stores[name], &store{})
			stores[name].required = stores[name].required || job.Required
		}
	}

	opening, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	stop := r.console.Progress(func() string { return "getting the servers ready" })
	var openers sync.WaitGroup
	for name, s := range stores {
		openers.Go(func() {
			if s.Backend, s.Info, s.unusable = r.openOne(opening, name); s.unusable != nil && s.required {
				giveUp(s.unusable)
			}
		})
	}
	openers.Wait()
	stop()

	switch cause := context.Cause(opening); {
	case ctx.Err() != nil:
	case cause != nil:
		r.noteOnce(cause.Error())
		for _, s := range stores {
			s.unusable = cause
		}
	default:
		r.noteStores(stores)
	}
	return stores
}

func (r *runner) openOne(ctx context.Context, name scenarios.Backend) (backend.Backend, backend.Info, error) {
	load := backendLoad(r.Run, plan.Share{})
	if r.Fleet != nil {
		load.Clients, load.Others = 1, load.Clients+r.Workers*backend.WorkerConns
		load.Timeout = max(load.Timeout, proofLimit) // its only claims are the proofs
	}
	if name == scenarios.HTTP {
		target, info := httptarget.Open(r.Service, load)
		return target, info, nil
	}
	return r.Open(ctx, name, load)
}

func (r *runner) noteStores(stores stores) {
	for _, name := range scenarios.Backends() {
		switch s := stores[name]; {
		case s == nil && r.Given(name):
			r.noteOnce(fmt.Sprintf("the URL for %s is not used: --backend, --strategy or --lua leaves it out", name))
		case s == nil:
		case errors.Is(s.unusable, backend.ErrNotInstalled):
			r.noteOnce("skipped MongoDB: put mongod on PATH, or give --mongo=URL")
		case s.unusable != nil:
			r.noteOnce(fmt.Sprintf("skipped %s: %v", name, s.unusable))
		case s.Embedded && name == scenarios.Kafka && r.Kafka == nil:
			r.noteOnce("using embedded kfake: give --kafka=HOST:PORT for a real broker")
		case s.Embedded && name == scenarios.Redis && r.Redis == nil:
			r.noteOnce("using embedded miniredis: put redis-server on PATH, or give --redis=URL")
		case s.Throwaway && r.Keep:
			r.noteOnce(fmt.Sprintf("--keep has no effect on a throwaway server; give --%s=URL", name))
		}
	}
}

// answers pings the server, and remembers if it is gone.
func (s *store) answers(ctx context.Context) bool {
	if s.unusable == nil {
		s.unusable = s.Ping(ctx)
		s.lost = s.unusable != nil
	}
	return s.unusable == nil
}
