package serve

import (
	"sync/atomic"

	"golang.org/x/time/rate"
)

// gateway turns claims away before they cost the backend anything.
type gateway struct {
	maxInFlight int64         // 0 for no limit
	limiter     *rate.Limiter // nil for no limit
	inFlight    atomic.Int64
}

func newGateway(maxInFlight, perSecond int64) *gateway {
	g := &gateway{maxInFlight: maxInFlight}
	if perSecond > 0 {
		// A whole second's worth at once would be the very spike that it is to stop.
		g.limiter = rate.NewLimiter(rate.Limit(perSecond), int(max(perSecond/10, 1)))
	}
	return g
}

// enter reports whether a claim may pass. One that does must leave.
func (g *gateway) enter() bool {
	for {
		inFlight := g.inFlight.Load()
		if g.maxInFlight > 0 && inFlight >= g.maxInFlight {
			return false
		}
		if g.inFlight.CompareAndSwap(inFlight, inFlight+1) {
			break
		}
	}
	if g.limiter != nil && !g.limiter.Allow() {
		g.leave()
		return false
	}
	return true
}

func (g *gateway) leave() { g.inFlight.Add(-1) }
