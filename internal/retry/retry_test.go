package retry

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"seckill/scenarios"
)

func TestWhileBusy(t *testing.T) {
	errLost := errors.New("lost reply")
	for _, tc := range []struct {
		busy    int
		last    error
		outcome scenarios.Outcome
	}{
		{5, nil, scenarios.Granted},
		{5, errLost, scenarios.Unknown},
		{1 << 30, nil, scenarios.Shed},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			attempts := 0
			outcome, err := WhileBusy(ctx, time.Millisecond, 50*time.Millisecond, func() (scenarios.Outcome, error) {
				time.Sleep(10 * time.Millisecond)
				if attempts++; attempts <= tc.busy {
					return scenarios.Failed, ErrBusy
				}
				return tc.outcome, tc.last
			})
			if outcome != tc.outcome || !errors.Is(err, tc.last) || attempts > tc.busy+1 || ctx.Err() != nil {
				t.Errorf("%+v: got %v, %v after %d attempts; deadline: %v", tc, outcome, err, attempts, ctx.Err())
			}
		})
	}
}
