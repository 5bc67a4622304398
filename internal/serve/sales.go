package serve

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"seckill/internal/cli"
	"seckill/internal/target"
)

// mostSales bounds the memory that made-up sale names can take. A sale that is
// forgotten is still in the store, and its next claim joins it again.
const mostSales = 10_000

// joinedSale is one sale, as this instance knows it.
type joinedSale struct {
	*target.Session
	refresher *refresher
	soldOut   atomic.Bool
}

// sales joins each sale at its first claim.
type sales struct {
	*cli.Serve
	target *target.Target

	// joining is held while joining. A channel, so that waiting heeds a deadline.
	joining chan struct{}

	mu    sync.RWMutex
	known map[string]*joinedSale
}

func newSales(cfg *cli.Serve, at *target.Target) *sales {
	return &sales{Serve: cfg, target: at, joining: make(chan struct{}, 1), known: map[string]*joinedSale{}}
}

// joined returns nil for a sale that this instance has not joined.
func (s *sales) joined(id string) *joinedSale {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.known[id]
}

// join sets the sale up, which leaves it alone if another instance already has.
func (s *sales) join(ctx context.Context, id string) (*joinedSale, error) {
	if known := s.joined(id); known != nil {
		return known, nil
	}
	if err := s.lockJoining(ctx); err != nil {
		return nil, err
	}
	defer s.unlockJoining()
	if known := s.joined(id); known != nil {
		return known, nil
	}
	joined, err := s.open(ctx, id)
	if err == nil {
		err = joined.Setup(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("the sale could not be set up: %w", err)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.known) == mostSales {
		clear(s.known)
	}
	s.known[id] = &joinedSale{Session: joined, refresher: newRefresher(joined.Setup)}
	return s.known[id], nil
}

// forget has a sale's next claim join it again, which finds its node and sets it up.
func (s *sales) forget(id string, failed *joinedSale) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[id] == failed {
		delete(s.known, id)
	}
}

// openForAudit joins a sale only to read it. It makes nothing, in the store or here.
func (s *sales) openForAudit(ctx context.Context, id string) (*target.Session, error) {
	if err := s.lockJoining(ctx); err != nil {
		return nil, err
	}
	defer s.unlockJoining()
	return s.open(ctx, id)
}

func (s *sales) lockJoining(ctx context.Context) error {
	select {
	case s.joining <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *sales) unlockJoining() { <-s.joining }

func (s *sales) open(ctx context.Context, id string) (*target.Session, error) {
	job := s.Run.Jobs[0]
	return s.target.Join(ctx, job, s.Run.Sale(job, id))
}

// warm opens the connections that all sales share, and writes nothing.
func (s *sales) warm(ctx context.Context) error {
	joined, err := s.open(ctx, defaultSale)
	if err != nil {
		return err
	}
	return joined.Warm(ctx)
}
