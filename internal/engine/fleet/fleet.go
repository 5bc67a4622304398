package fleet

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/engine/launch"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/sockets"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
)

// Fleet is a run's hold on its workers. Its methods take turns, but for Status and LoggedIn.
type Fleet struct {
	*meeting
	roster
	run *spec.Run

	broken   error
	waiting  atomic.Pointer[string]
	loggedIn atomic.Int64

	stopRenewing context.CancelFunc
	renewing     sync.WaitGroup
	stopWorkers  func() error
}

// New returns a fleet that has yet to be launched.
func New(run *spec.Run) *Fleet {
	f := &Fleet{run: run, stopWorkers: func() error { return nil }}
	f.roster = roster{launcher: &launch.Local{}, startLimit: run.Fleet.StartLimit, members: make([]member, run.Workers)}
	if cluster := run.Fleet.Cluster; cluster != nil {
		f.launcher = &launch.Job{Cluster: *cluster}
	}
	return f
}

// Launch starts the workers, and returns when each has found the run's servers.
// Close must follow, even after an error.
func (f *Fleet) Launch(ctx context.Context, rendezvous store.Driver, offer target.Offer) (err error) {
	ticket := NewTicket(f.run)
	if f.meeting, err = meet(ctx, rendezvous, f.run.Fleet.Rendezvous, ticket); err != nil {
		return f.fail(atRendezvous(err))
	}
	ticket.Rendezvous = cmp.Or(f.info.Address, ticket.Rendezvous)
	err = f.hold(context.WithoutCancel(ctx), firstEntry)
	f.keepLease()

	opening := Opening{Run: *f.run, Offer: offer}
	opening.Run.Servers, opening.Run.Fleet = f.run.Fleet.WorkersServers, nil
	if err := cmp.Or(err, f.orders.send(ctx, order{Opening: &opening})); err != nil {
		return f.fail(atRendezvous(err))
	}

	f.stopWorkers = sync.OnceValue(f.launcher.Stop)
	if err := f.launcher.Start(ctx, ticket.ID, len(f.members), ticket.JSON()); err != nil {
		return f.fail(err)
	}
	if err := f.gather(ctx, nil); err != nil {
		return f.fail(err)
	}
	return f.fail(f.launcher.Started(ctx))
}

func (f *Fleet) keepLease() {
	ctx, stop := context.WithCancel(context.Background())
	f.stopRenewing = stop
	f.renewing.Go(func() {
		for {
			select {
			case <-time.After(lease / 10):
				_ = f.hold(ctx, "") // a lease that runs out shows as workers that are lost
			case <-ctx.Done():
				return
			}
		}
	})
}

func atRendezvous(err error) error { return fmt.Errorf("the rendezvous failed: %w", err) }

// fail keeps the first error that has made the fleet useless.
func (f *Fleet) fail(err error) error {
	f.broken = cmp.Or(f.broken, err)
	return err
}

// Err says why the fleet can hold no more sales. A nil fleet has no such error.
func (f *Fleet) Err() error {
	if f == nil {
		return nil
	}
	return f.broken
}

// Status says whom the fleet is waiting for.
func (f *Fleet) Status() string { return *cmp.Or(f.waiting.Load(), new("starting the workers")) }

// LoggedIn is how many users the workers have logged in for this sale. A nil fleet has none.
func (f *Fleet) LoggedIn() int64 {
	if f == nil {
		return 0
	}
	return f.loggedIn.Load()
}

// Prepare returns when every worker has warmed up for the sale.
func (f *Fleet) Prepare(ctx context.Context, assignment Assignment) error {
	f.loggedIn.Store(0)
	if err := f.orders.send(ctx, order{Assignment: &assignment}); err != nil {
		return f.fail(atRendezvous(err))
	}
	return f.gather(ctx, nil)
}

// gather reads posts until each worker has answered the last order, or is lost.
// Outside a burst, where b is nil, there is nothing to wait for after a loss.
func (f *Fleet) gather(ctx context.Context, b *burst) error {
	patient, stopped, interrupted := context.WithoutCancel(ctx), false, false
	for f.ask(); !f.allIn(); {
		asked := time.Now()
		posts, err := f.posts.receive(patient)
		for _, p := range posts {
			f.loggedIn.Add(p.LoggedIn)
			if f.hear(p) && p.Part != nil && b != nil {
				b.add(*p.Part)
			}
		}
		if err == nil && len(posts) < batch { // behind with the reading, it would take everybody for silent
			f.giveUpOnSilent(ctx, asked)
			f.waiting.Store(new(f.status()))
		}
		interrupted = ctx.Err() != nil
		if err == nil && b != nil && !stopped && (interrupted || f.failure() != nil) {
			stopped, err = true, f.orders.send(patient, order{Stop: true})
		}
		if err == nil && b != nil && !stopped && f.allPaused() {
			err = b.resume(ctx)
		}
		switch {
		case err != nil:
			return f.fail(atRendezvous(err))
		case b == nil && interrupted:
			return f.fail(load.ErrInterrupted)
		case b == nil && f.losses() != nil:
			return f.fail(f.losses())
		}
	}
	if err := f.losses(); err != nil {
		return f.fail(err)
	}
	if interrupted {
		return load.ErrInterrupted
	}
	return f.failure()
}

// Close ends the workers, and removes whatever was made for them.
func (f *Fleet) Close() error {
	if f.meeting == nil {
		return nil
	}
	f.stopRenewing()
	f.renewing.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), sockets.ReachLimit)
	defer cancel()
	_, _ = f.redis.Do(ctx, "del", f.orders.key, f.posts.key) // or they expire
	defer f.server.Close()
	return f.stopWorkers()
}
