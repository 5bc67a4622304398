// Package retry has the loops that try again: after contention, and after an error that will pass.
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
		if Sleep(ctx, pause) != nil {
			return scenarios.Shed, nil //nolint:nilerr // The claim changed nothing.
		}
	}
}

// WhileTransient repeats a step for as long as its error is one that will pass, up to a limit.
// It is for steps that do no harm twice, and so never for a claim.
func WhileTransient(ctx context.Context, limit time.Duration, isTransient func(error) bool, step func(context.Context) error) error {
	deadline := time.Now().Add(limit)
	for {
		err := step(ctx)
		if err == nil || !isTransient(err) || time.Now().After(deadline) {
			return err
		}
		if Sleep(ctx, 10*time.Millisecond) != nil {
			return err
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
