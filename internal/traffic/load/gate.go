package load

import (
	"context"
	"sync/atomic"
	"time"
)

// gate holds a wave's first claims until every client has one, and then releases them together.
type gate struct {
	missing   atomic.Int64
	appointed time.Time
	release   chan struct{}
	opened    time.Time
}

// newGate waits for the appointed time too, unless that is zero.
func newGate(clients int, appointed time.Time) *gate {
	g := &gate{release: make(chan struct{}), appointed: appointed}
	g.missing.Store(int64(clients))
	return g
}

// pass reports false if ctx ends before the gate opens.
func (g *gate) pass(ctx context.Context) bool {
	if g.missing.Add(-1) == 0 {
		time.Sleep(time.Until(g.appointed))
		g.opened = time.Now()
		close(g.release)
	}
	select {
	case <-g.release:
		return true
	case <-ctx.Done():
		return false
	}
}
