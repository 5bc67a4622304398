package serve

import (
	"cmp"
	"math"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// gateway turns claims away before they cost the backend anything.
type gateway struct {
	inFlight *semaphore.Weighted
	limiter  *rate.Limiter // nil for no limit
}

// newGateway takes 0 for no limit.
func newGateway(maxInFlight, perSecond int64) *gateway {
	g := &gateway{inFlight: semaphore.NewWeighted(cmp.Or(maxInFlight, math.MaxInt64))}
	if perSecond > 0 {
		// A whole second's worth at once would be the very spike that it is to stop.
		g.limiter = rate.NewLimiter(rate.Limit(perSecond), int(max(perSecond/10, 1)))
	}
	return g
}

// enter reports whether a claim may pass. One that does must leave.
func (g *gateway) enter() bool {
	if !g.inFlight.TryAcquire(1) {
		return false
	}
	if g.limiter != nil && !g.limiter.Allow() {
		g.leave()
		return false
	}
	return true
}

func (g *gateway) leave() { g.inFlight.Release(1) }
