package load

import (
	"context"
	"sync"
	"time"
)

// gathering is how long the first of some rivals waits for the others, which may have failed.
const gathering = 5 * time.Millisecond

// Rivals is claims that should reach the service at one instant.
//
// A service that is idle may finish the first of them before the second has left. So a target sends all but
// the end of each request, which keeps the service busy, and the ends then follow without a break.
type Rivals struct {
	mu       sync.Mutex
	expected int // 0 once the ends have been sent
	ends     []func()
	sent     chan struct{}
}

type rivalsKey struct{}

func newRivals(claims int) *Rivals { return &Rivals{expected: claims, sent: make(chan struct{})} }

// RivalsOf returns those of a claim, or nil.
func RivalsOf(ctx context.Context) *Rivals {
	rivals, _ := ctx.Value(rivalsKey{}).(*Rivals)
	return rivals
}

// Finish has a request's end sent together with the others. It returns only when that is done: a
// service may reply before it, and the connection would then be used again.
func (r *Rivals) Finish(sendEnd func()) {
	r.mu.Lock()
	isLate := r.expected == 0
	if !isLate {
		r.ends = append(r.ends, sendEnd)
	}
	isFirst, isLast := len(r.ends) == 1, len(r.ends) == r.expected
	r.mu.Unlock()

	switch {
	case isLate:
		sendEnd()
		return
	case isLast:
		r.sendEnds()
	case isFirst:
		defer time.AfterFunc(gathering, r.sendEnds).Stop()
	}
	<-r.sent
}

func (r *Rivals) sendEnds() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.expected == 0 {
		return
	}
	for _, send := range r.ends {
		send()
	}
	r.expected = 0
	close(r.sent)
}
