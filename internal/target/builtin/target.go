// Package builtin holds sales with a scenarios.Strategy, on the stores that it uses.
package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/store/drivers"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// Finder returns a job's strategy, and whether there is one.
type Finder func(spec.Job) (catalogue.Entry, bool)

// InCatalogue is the Finder of the built-in strategies.
func InCatalogue(job spec.Job) (catalogue.Entry, bool) {
	return catalogue.Find(job.Scenario, job.Backend, job.Strategy)
}

// Extension adds to a session what its strategy can do beyond the Strategy interface.
// That is joined to the sale twice: once to claim, and once for everything else.
type Extension func(session *target.Session, claimer, admin scenarios.Strategy)

// Open is a target.Opener.
func (find Finder) Open(run *spec.Run, load store.Load, out console.Console) (*target.Target, error) {
	return find.OpenExtended(nil, run, load, out), nil
}

// OpenExtended is Open for strategies that can do more.
func (find Finder) OpenExtended(extend Extension, run *spec.Run, load store.Load, out console.Console) *target.Target {
	t := &stores{run: run, load: load, out: out, find: find, extend: extend, servers: map[scenarios.Backend]*server{}}
	servers := &target.Servers{Start: t.Start, Offer: t.Offer, Accept: t.Accept}
	return &target.Target{Reach: t.Reach, Join: t.Join, Close: t.Close, Servers: servers}
}

// OpenOne returns the target of a run with a single strategy, once that is ready.
func OpenOne(ctx context.Context, run *spec.Run, entry catalogue.Entry, load store.Load, out console.Console) (*target.Target, target.Info, error) {
	t := Finder(func(spec.Job) (catalogue.Entry, bool) { return entry, true }).OpenExtended(nil, run, load, out)
	info, err := t.Reach(ctx, run.Jobs[0])
	if err != nil {
		t.Close()
		return nil, info, err
	}
	return t, info, nil
}

// stores is the target: a run's servers, each open while a job still needs it.
type stores struct {
	run    *spec.Run
	load   store.Load
	out    console.Console
	find   Finder
	extend Extension // may be nil

	announces bool // what it skips, as it does from Start on
	servers   map[scenarios.Backend]*server
	// started is the addresses of servers that the run's own process started. Only a worker has any.
	started map[scenarios.Backend]string
	pools   map[scenarios.Backend]int // likewise, its part of each pool
}

// server is a store, as this run has found it.
type server struct {
	store.Store // nil if it is not open
	store.Info

	unusable error
	lost     bool // it became unusable in mid-run
}

func (t *stores) open(ctx context.Context, name scenarios.Backend, load store.Load) *server {
	load.Pool = t.pools[name]
	if t.run.Fleet != nil {
		load.Workers, load.WorkersClients = t.run.Workers, t.run.Concurrency
	}
	s := &server{}
	s.Store, s.Info, s.unusable = drivers.Of(name).Open(ctx, cmp.Or(t.started[name], t.run.Servers[name]), load)
	return s
}

func (t *stores) Reach(ctx context.Context, job spec.Job) (target.Info, error) {
	// Jobs come by backend, and the next one's connections need the descriptors.
	i := slices.IndexFunc(t.run.Jobs, func(other spec.Job) bool {
		return other.Scenario == job.Scenario && other.Backend == job.Backend && other.Strategy == job.Strategy
	})
	t.closeAllBut(t.run.Jobs[i:])

	entry, known := t.find(job)
	if !known {
		return target.Info{}, fmt.Errorf("this seckill has no %s/%s on %s; build the image from the same version",
			job.Scenario, job.Strategy, job.Backend)
	}

	var names []string
	info := target.Info{Throwaway: true}
	for _, name := range job.Uses {
		if t.servers[name] == nil {
			t.servers[name] = t.open(ctx, name, t.load)
		}
		s := t.servers[name]
		if s.unusable != nil {
			return info, target.Unless(job.Required || s.lost, s.unusable)
		}
		names, info.Throwaway = append(names, s.Server), info.Throwaway && s.Throwaway
	}

	decides := t.servers[job.Backend]
	info.Server, info.Embedded = strings.Join(names, " + "), decides.Embedded
	if decides.Pool > 0 {
		info.Server += fmt.Sprintf(", with the claims sharing a pool of %d connections", decides.Pool)
	}
	if entry.Needs.ReplicaSet && decides.Standalone {
		err := errors.New(entry.Name + " needs a replica set, and this MongoDB is standalone")
		if t.announces {
			t.out.Note(fmt.Sprintf("skipped %s/%s: %v", job.Scenario, job.Strategy, err))
		}
		return info, target.Unless(job.Named, err)
	}
	return info, nil
}

func (t *stores) closeAllBut(jobs []spec.Job) {
	for name, s := range t.servers {
		if s.Store != nil && !spec.AnyUses(jobs, name) {
			s.Close()
			s.Store = nil
		}
	}
}

func (t *stores) Close() { t.closeAllBut(nil) }
