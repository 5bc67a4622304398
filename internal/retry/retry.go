// Package retry is the back-off loop of the strategies that wait out contention.
package retry

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"seckill/scenarios"
)

// ErrBusy is what an attempt returns when it lost to another claim and changed nothing.
var ErrBusy = errors.New("busy")

type insteadKey struct{}

// Instead returns a context in which WhileBusy calls lost in place of each pause,
// and gives up if that says so. It is for a caller that decides by itself when the
// next attempt may go.
func Instead(ctx context.Context, lost func() (again bool)) context.Context {
	return context.WithValue(ctx, insteadKey{}, lost)
}

// WhileBusy repeats attempt for as long as it returns ErrBusy. The pause between
// attempts is random, below a bound that doubles from first to longest. A claim
// that is still losing as its deadline nears is shed.
func WhileBusy(ctx context.Context, first, longest time.Duration, attempt func() (scenarios.Outcome, error)) (scenarios.Outcome, error) {
	for bound := first; ; bound = min(2*bound, longest) {
		began := time.Now()
		outcome, err := attempt()
		if !errors.Is(err, ErrBusy) {
			return outcome, err
		}

		if lost, ok := ctx.Value(insteadKey{}).(func() bool); ok && ctx.Err() == nil {
			if !lost() {
				return scenarios.Shed, nil
			}
			continue
		}

		// An attempt that the deadline cuts short ends in doubt, so leave it room.
		pause := rand.N(bound)
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < pause+4*time.Since(began) {
			return scenarios.Shed, nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return scenarios.Shed, nil
		}
	}
}

// Sleep waits that long, unless ctx ends first. It then returns ctx's error.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
