package fault

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"seckill/scenarios"
)

// outage is a sale's one restart. The claims before it can take at most half of
// the stock, and some are still in flight when the server dies; the later ones
// wait until it is back. A nil outage does nothing.
type outage struct {
	at      int64 // the turn that brings it about
	restart func(context.Context) error
	fired   func()

	ends    atomic.Int64
	granted atomic.Bool
	due     chan struct{} // closed when there is something to lose
	makeDue func()

	down sync.RWMutex
	back chan struct{}
	err  error

	wentDown, cameUp time.Time
}

func newOutage(config Config, fired func()) *outage {
	most := config.Claims / 2
	if config.HasStock() {
		claimsPerCoupon := int64(1)
		if config.HasLimit() {
			claimsPerCoupon = config.Clicks
		}
		most = min(most, config.Stock/2*claimsPerCoupon)
	}
	at := max(most-rand.New(rand.NewPCG(uint64(config.Seed), 2)).Int64N(most/2+1), 1)
	o := &outage{at: at, restart: config.Restart, fired: fired, due: make(chan struct{}), back: make(chan struct{})}
	o.makeDue = sync.OnceFunc(func() { close(o.due) })
	return o
}

// pass returns when the claim may go.
func (o *outage) pass(ctx context.Context, turn int64) {
	if o == nil || turn < o.at {
		return
	}
	awaited := o.back
	if turn == o.at {
		awaited = o.due
		defer close(o.back)
	}
	select {
	case <-awaited:
	case <-ctx.Done():
		return
	}
	if turn == o.at {
		o.down.Lock()
		defer o.down.Unlock()
		o.wentDown = time.Now()
		o.err = o.restart(ctx)
		if o.err == nil {
			o.cameUp = time.Now()
			o.fired()
		}
	}
}

func (o *outage) ended(outcome scenarios.Outcome) {
	if o == nil {
		return
	}
	if outcome == scenarios.Granted {
		o.granted.Store(true)
	}
	if ends := o.ends.Add(1); ends >= o.at || 2*ends >= o.at && o.granted.Load() {
		o.makeDue()
	}
}

// whileUp does something while the server is not being restarted.
func (o *outage) whileUp(do func() error) error {
	if o != nil {
		o.down.RLock()
		defer o.down.RUnlock()
	}
	return do()
}

func (o *outage) failure() error {
	if o == nil || o.err == nil {
		return nil
	}
	return fmt.Errorf("the restart failed: %w", o.err)
}
