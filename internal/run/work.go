package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seckill/internal/backend"
	"seckill/internal/config"
	"seckill/internal/fault"
	"seckill/internal/fleet"
	"seckill/internal/httptarget"
	"seckill/internal/load"
	"seckill/internal/plan"
	"seckill/scenarios"
)

// Work is a worker: it takes the load stage of each sale, and the run does the rest.
func Work(ctx context.Context, ticket fleet.Ticket, index int) error {
	w := &worker{ticket: ticket, share: plan.Share{Worker: int64(index), Workers: int64(ticket.Load.Workers)}}
	defer w.closeStore()
	defer w.leave()
	return fleet.Work(ctx, ticket, index, w)
}

type worker struct {
	*config.Run
	ticket fleet.Ticket
	share  plan.Share

	store backend.Backend
	uses  []scenarios.Backend

	joined *backend.Sale
	burst  load.Burst
}

func (w *worker) Open(ctx context.Context, opening fleet.Opening) (err error) {
	w.ticket.Target.Files = opening.Files
	if w.Run, err = w.ticket.Target.Resolve(w.ticket.Load); err != nil {
		return err
	}
	for name, id := range opening.Proofs {
		if err := findProof(ctx, w.Servers, name, id); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) Prepare(ctx context.Context, sale fleet.Sale) (err error) {
	w.leave()
	entry, known := findEntry(sale.Subject.Scenario, sale.Subject.Backend, sale.Subject.Strategy)
	job := config.Job{Entry: entry}
	if w.Jobs != nil {
		job = w.Jobs[0]
	} else if !known {
		return fmt.Errorf("this seckill has no %s; build the image from the same version", sale.Subject.FullName())
	}
	if err := w.openStore(ctx, job); err != nil {
		return err
	}
	if w.joined, err = w.store.Join(ctx, job.Entry, w.Sale(job, sale.ID)); err != nil {
		return err
	}
	if sale.Users != nil {
		*w.joined.Users = *sale.Users
	}
	w.burst = newBurst(w.Run, job, sale.ID, sale.Seed, w.share, w.store, w.joined)
	return w.joined.Warm(ctx)
}

// openStore keeps the last job's connections if they will do.
func (w *worker) openStore(ctx context.Context, job config.Job) (err error) {
	if w.store != nil && slices.Equal(w.uses, job.Uses()) {
		return nil
	}
	w.closeStore()
	if w.uses = job.Uses(); w.Service != nil {
		w.store, _ = httptarget.Open(w.Service, backendLoad(w.Run, w.share))
	} else {
		w.store, _, err = w.OpenFor(ctx, job.Entry, backendLoad(w.Run, w.share))
	}
	return err
}

func (w *worker) Fire(ctx context.Context, start time.Time, record func(load.Ended, error)) (load.Stats, *fault.Tally) {
	w.burst.Start, w.burst.Record = start, record
	stats := w.burst.Run(ctx)
	return stats, w.burst.Faults.Tally()
}

func (w *worker) leave() {
	if w.joined != nil {
		w.joined.Leave()
		w.joined = nil
	}
}

func (w *worker) closeStore() {
	if w.store != nil {
		w.store.Close()
		w.store = nil
	}
}
