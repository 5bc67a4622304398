package engine

import (
	"context"
	"io"

	"seckill/internal/engine/fleet"
	"seckill/internal/intercept/fault"
	"seckill/internal/sale"
	"seckill/internal/sys/console"
	"seckill/internal/sys/limits"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/internal/traffic/plan"
)

// Work is a worker: it sends its share of each sale's claims, and the run does the rest.
func (e Engine) Work(ctx context.Context, ticket fleet.Ticket, index int) error {
	w := &worker{opener: e.Open, share: plan.Share{Worker: int64(index), Workers: int64(ticket.Workers)}}
	defer w.close()
	return fleet.Work(ctx, e.Rendezvous, ticket, index, fleet.Tasks{Open: w.open, Prepare: w.prepare, Send: w.send, LoggedIn: &w.owner.LoggedIn})
}

type worker struct {
	opener target.Opener
	share  plan.Share
	owner  sale.Owner
	burst  *burst
}

func (w *worker) open(ctx context.Context, opening fleet.Opening) (err error) {
	run := &opening.Run
	load := loadOf(run, w.share)
	if err := limits.CheckMemory(int64(load.Clients), w.share.Of(min(run.Backlog, run.Claims)), 1, run.Names.Fill); err != nil {
		return err
	}
	if err := limits.CheckSessions(w.share.Of(run.Sessions()), int64(load.Clients), 1); err != nil {
		return err
	}
	w.owner.Run = run
	if w.owner.Target, err = w.opener(run, load, console.Console{Out: io.Discard}); err != nil {
		return err
	}
	if servers := w.owner.Target.Servers; servers != nil {
		return servers.Accept(ctx, opening.Offer)
	}
	return nil
}

func (w *worker) prepare(ctx context.Context, given fleet.Assignment) (sale.Tally, error) {
	owner := &w.owner
	owner.Leave()
	owner.Job = given.Job
	log := sale.NewLog(sale.FactsOf(owner.Run, given.Job))
	log.Sale = given.Sale

	if _, err := owner.Target.Reach(ctx, given.Job); err != nil {
		return log.Tally, err
	}
	if err := owner.Join(ctx, log); err != nil {
		return log.Tally, err
	}
	if users := owner.Session.Users; users != nil {
		if err := users.Import(given.Users); err != nil {
			return log.Tally, err
		}
	}
	w.burst = newBurst(owner, given.Seed, w.share)
	w.burst.Plan.Follows = given.Round > 0
	return log.Tally, owner.GetReady(ctx, w.burst)
}

func (w *worker) send(ctx context.Context, with fleet.Sending) (load.Stats, *fault.Tally) {
	w.burst.Start, w.burst.Record, w.burst.Pause = with.Start, with.Record, with.Pause
	stats := w.burst.Run(ctx)
	return stats, w.burst.Faults.Tally()
}

func (w *worker) close() {
	w.owner.Leave()
	if w.owner.Target != nil {
		w.owner.Target.Close()
	}
}
