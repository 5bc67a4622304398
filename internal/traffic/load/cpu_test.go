package load

import (
	"runtime"
	"testing"
	"time"
)

func TestWhenSeckillsOwnCPULimitsALoad(t *testing.T) {
	const second, ms = time.Second, time.Millisecond
	allCores := time.Duration(runtime.GOMAXPROCS(0)) * second
	for name, tc := range map[string]struct {
		effort
		busy time.Duration
		want bool
	}{
		"on all its cores":             {effort{allCores, 0, 100}, second, true},
		"waiting for a shared one":     {effort{second / 2, 400 * ms, 100}, second, true},
		"waiting for the service":      {effort{second / 2, 10 * ms, 100}, second, false},
		"idle, on a machine that lags": {effort{second / 50, 400 * ms, 100}, second, false},
		"in a burst too short to tell": {effort{allCores / 10, 400 * ms, 100}, second / 10, false},
	} {
		if got := tc.limits(tc.busy, 10*ms); got != tc.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}
