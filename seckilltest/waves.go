package seckilltest

import (
	"sync"
	"time"
)

// A wave gathers for this many sleeps. One long sleep could all pass while the
// system was running some other process, and then nobody would have joined.
const (
	sleeps      = 3
	sleepLength = 500 * time.Microsecond
)

// waves makes claims wait for company. A function that never blocks is over in nanoseconds,
// so its first caller could sell the whole stock before the other clients had woken.
type waves struct {
	clients int // a wave that has them all goes at once

	mu        sync.Mutex
	inside    int   // calls under way
	gathering *wave // nil if no claim waits
}

type wave struct {
	claims int
	gone   chan struct{}
}

// enter returns at once if a call is under way, and otherwise when the next wave goes.
func (w *waves) enter() {
	joined, full := w.join()
	if full {
		w.release(joined)
	}
	if joined != nil {
		<-joined.gone
	}
	w.count(+1)
}

func (w *waves) leave() { w.count(-1) }

func (w *waves) count(change int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inside += change
}

func (w *waves) join() (joined *wave, full bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.inside > 0 {
		return nil, false
	}
	if w.gathering == nil {
		w.gathering = &wave{gone: make(chan struct{})}
		go w.releaseLater(w.gathering)
	}
	w.gathering.claims++
	return w.gathering, w.gathering.claims == w.clients
}

func (w *waves) releaseLater(which *wave) {
	for range sleeps {
		select {
		case <-time.After(sleepLength):
		case <-which.gone:
			return
		}
	}
	w.release(which)
}

// release does nothing to a wave that has gone already.
func (w *waves) release(which *wave) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.gathering == which {
		w.gathering = nil
		close(which.gone)
	}
}
