package serve

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"seckill/internal/cli"
	"seckill/internal/target"
)

// mostSales bounds the memory that made-up sale names can take. A sale that is
// forgotten is still in the store, and its next claim joins it again.
const mostSales = 10_000

// session is this instance's part in one sale.
type session struct {
	*target.Session
	refresher *refresher
	soldOut   atomic.Bool
}

// sales joins each sale at its first claim.
type sales struct {
	*cli.Serve
	target *target.Target

	// joining is held while joining. Unlike a mutex, it lets the wait heed a deadline.
	joining *semaphore.Weighted

	mu    sync.RWMutex
	known map[string]*session
}

func newSales(cfg *cli.Serve, at *target.Target) *sales {
	return &sales{Serve: cfg, target: at, joining: semaphore.NewWeighted(1), known: map[string]*session{}}
}

// joined returns nil for a sale that this instance has not joined.
func (s *sales) joined(id string) *session {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.known[id]
}

// join sets the sale up, which leaves it alone if another instance already has.
func (s *sales) join(ctx context.Context, id string) (*session, error) {
	if known := s.joined(id); known != nil {
		return known, nil
	}
	if err := s.joining.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.joining.Release(1)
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
	s.known[id] = &session{Session: joined, refresher: newRefresher(joined.Setup)}
	return s.known[id], nil
}

// forget has a sale's next claim join it again, which finds its node and sets it up.
func (s *sales) forget(id string, failed *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[id] == failed {
		delete(s.known, id)
	}
}

// openForAudit joins a sale only to read it. It makes nothing, in the store or here.
func (s *sales) openForAudit(ctx context.Context, id string) (*target.Session, error) {
	if err := s.joining.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.joining.Release(1)
	return s.open(ctx, id)
}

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
