package fault

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/intercept"
	"seckill/scenarios"
)

// outage is a sale's one restart. The claims before it can take at most half of
// the stock; the later ones wait until the server is back. A nil outage does nothing.
//
// One claim brings it about, and is sent afterwards. Under a per-user rule that is a
// winner's last click, which finds out whether the server still knows its winners.
type outage struct {
	at       int64 // the turn of that claim
	nearFrom int64 // the turn of its user's first click
	last     int64 // the claims up to this turn do not wait for it, so that some are in flight
	restart  func(context.Context) error
	fired    func()

	mu             sync.Mutex
	ends, nearEnds int64 // of the claims before it
	granted        bool
	atRest         bool
	due            chan struct{} // closed when there is something to lose
	makeDue        func()

	killed atomic.Bool
	down   sync.RWMutex
	back   chan struct{}
	err    error

	wentDown, cameUp time.Time
}

func newOutage(config Config, fired func()) *outage {
	most, clicks := config.Claims/2, int64(1)
	if config.HasLimit() {
		clicks = max(config.Clicks, 1)
	}
	if config.HasStock() {
		most = min(most, config.SampleGrants()/2/config.Allowance()*clicks)
	}
	chosen := most/2 + rand.New(rand.NewPCG(uint64(config.Seed), 2)).Int64N(most/4+1)
	nearFrom := chosen - chosen%clicks

	o := &outage{
		at: max(nearFrom+clicks-1, 1), nearFrom: nearFrom, last: most - 1, atRest: config.RestartAtRest,
		restart: config.Restart, fired: fired, due: make(chan struct{}), back: make(chan struct{}),
	}
	if o.atRest || o.last < o.at {
		o.last = o.at
	}
	o.makeDue = sync.OnceFunc(func() { close(o.due) })
	return o
}

// pass returns when the claim may go.
func (o *outage) pass(ctx context.Context, turn int64) {
	switch {
	case o == nil:
	case turn == o.at:
		o.bringAbout(ctx)
	case turn <= o.last:
		o.awaitServer()
	default:
		select {
		case <-o.back:
		case <-ctx.Done():
		}
	}
}

func (o *outage) bringAbout(ctx context.Context) {
	defer close(o.back)
	select {
	case <-o.due:
	case <-ctx.Done():
		return
	}

	o.down.Lock()
	defer o.down.Unlock()
	o.wentDown = time.Now()
	o.killed.Store(true)
	o.err = o.restart(ctx)
	if o.err == nil {
		o.cameUp = time.Now()
		o.fired()
	}
}

func (o *outage) ended(turn int64, outcome scenarios.Outcome) {
	if o == nil || turn >= o.at {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ends++
	if turn >= o.nearFrom {
		o.nearEnds++
	}
	o.granted = o.granted || outcome == scenarios.Granted

	isUnderWay := o.granted && 2*o.ends >= o.at && o.nearEnds == o.at-o.nearFrom
	if o.ends == o.at || isUnderWay && !o.atRest {
		o.makeDue()
	}
}

var errCutOff = errors.New("it was in flight when the restart killed the server")

// explaining returns send with an error that names the restart, if that came meanwhile. The connection's own would mislead.
func (o *outage) explaining(send func(context.Context) error) func(context.Context) error {
	if o == nil {
		return send
	}
	select {
	case <-o.back:
		return send
	default:
	}
	return func(ctx context.Context) error {
		err := send(ctx)
		if err != nil && o.killed.Load() && !errors.Is(err, intercept.ErrLostReply) {
			return errCutOff
		}
		return err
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

func (o *outage) awaitServer() { _ = o.whileUp(func() error { return nil }) }

func (o *outage) failure() error {
	if o == nil || o.err == nil {
		return nil
	}
	return fmt.Errorf("the restart failed: %w", o.err)
}
