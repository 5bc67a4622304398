package serve

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// idleAfter is how long a sale must go without a decided claim to count as idle.
	idleAfter = 2 * time.Millisecond

	// refreshInterval is the most time between two set-ups of a busy sale.
	refreshInterval = time.Second
)

// refresher repeats a sale's set-up, in case the store has been emptied. A claim cannot be left to
// find that out: without its unique index, MongoDB grants twice and reports no error.
//
// A set-up before every claim would double the load on the store. So it comes before
// the claims that end an idle time, and otherwise once in each interval.
type refresher struct {
	setup   func(context.Context) error
	running singleflight.Group

	joined         time.Time
	setUp, decided atomic.Int64 // when each last happened, in nanoseconds after joined
}

// newRefresher is for a sale that has just been set up.
func newRefresher(setup func(context.Context) error) *refresher {
	return &refresher{setup: setup, joined: time.Now()}
}

func (r *refresher) now() int64 { return int64(time.Since(r.joined)) }

func (r *refresher) noteDecision() { r.decided.Store(r.now()) }

// ensure returns when a claim may go ahead. Claims that come together share one set-up.
func (r *refresher) ensure(ctx context.Context) error {
	now, setUp := r.now(), r.setUp.Load()
	idle := now-max(setUp, r.decided.Load()) > int64(idleAfter)
	if !idle && now-setUp < int64(refreshInterval) {
		return nil
	}
	done := r.running.DoChan("", func() (any, error) {
		err := r.setup(ctx)
		if err != nil {
			return nil, fmt.Errorf("the sale could not be set up again: %w", err)
		}
		r.setUp.Store(r.now())
		return nil, nil
	})
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}
