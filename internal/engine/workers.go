package engine

import (
	"context"
	"iter"
	"slices"

	"seckill/internal/engine/fleet"
	"seckill/internal/redact"
	"seckill/internal/sale"
	"seckill/internal/target"
)

// fromWorkers is the sale.Sender of a round whose claims the workers send.
type fromWorkers struct{ *round }

// Users is nobody, since each worker logs its own users in.
func (fromWorkers) Users() iter.Seq[string] { return slices.Values([]string(nil)) }

func (w fromWorkers) Prepare(ctx context.Context) (err error) {
	injectFaults(w.owner, w.seed()) // for the consumer, which runs here
	order := fleet.Assignment{Sale: w.log.Sale, Job: w.owner.Job, Seed: w.seed(), Round: w.number, Records: w.suite.History != ""}
	if users := w.owner.Session.Users; users != nil {
		if order.Users, err = users.Export(); err != nil {
			return err
		}
	}
	return w.fleet.Prepare(ctx, order)
}

func (w fromWorkers) Send(ctx context.Context) error {
	sent := w.fleet.Send(ctx, w.takePart, w.owner.Standing)
	w.log.NoteStats(sent.Stats)
	w.log.Injected, w.log.Timing, w.log.Incomplete = sent.Injected, sent.Timing, sent.Timing == nil
	if err := w.fleet.Err(); err != nil {
		return sale.Grave{Err: err}
	}
	return sent.Stopped
}

func (w fromWorkers) takePart(part fleet.Part) {
	w.record(part.Cancels, part.Records...)
	w.watched.Lock()
	defer w.watched.Unlock()
	for _, grant := range part.Named {
		w.log.Add(&grant, nil)
	}
	w.log.Merge(part.Tally)
}

func (r *runner) startWorkers(ctx context.Context) {
	var offer target.Offer
	if servers := r.target.Servers; servers != nil {
		var withdraw func()
		offer, withdraw = servers.Offer(ctx)
		defer withdraw()
	}
	r.fleet = fleet.New(r.Run)

	stop := r.Console.Progress(r.fleet.Status)
	err := r.fleet.Launch(ctx, r.Rendezvous, offer)
	stop()
	if err != nil && ctx.Err() == nil {
		r.Console.Note(redact.Excerpt(err.Error()))
	}
}

func (r *runner) stopWorkers() {
	if r.fleet == nil {
		return
	}
	stop := r.Console.Progress(func() string { return "ending the workers" })
	err := r.fleet.Close()
	stop()
	if err != nil {
		r.Console.Note(redact.Excerpt(err.Error()))
	}
}
