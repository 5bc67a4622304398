package load

import (
	"context"
	"sync"
	"time"
)

// gathering is how long the first of some rivals waits for another that is still connecting.
const gathering = 500 * time.Millisecond

// rivals is claims that should reach the service at one instant.
//
// A service that is idle may finish the first of them before the second has left. So a target sends all but
// the end of each request, which keeps the service busy, and the ends then follow without a break.
type rivals struct {
	mu       sync.Mutex
	expected int // 0 once the ends have been sent
	ends     []func()
	sent     chan struct{}
}

type rivalsKey struct{}

func newRivals(claims int) *rivals { return &rivals{expected: claims, sent: make(chan struct{})} }

// Rival is one of them.
type Rival struct {
	all       *rivals
	hasJoined bool
}

// RivalOf returns nil for a claim that is none.
func RivalOf(ctx context.Context) *Rival {
	rival, _ := ctx.Value(rivalsKey{}).(*Rival)
	return rival
}

// Finish has a request's end sent together with the others. It returns only when that is done: a
// service may reply before it, and the connection would then be used again.
func (r *Rival) Finish(sendEnd func()) {
	r.join(sendEnd)
	timeout := time.AfterFunc(gathering, r.all.sendEnds)
	defer timeout.Stop()
	<-r.all.sent
}

// join does not wait. A claim that sent no request joins with nothing to do, so that the others need not wait for it.
func (r *Rival) join(sendEnd func()) {
	all := r.all
	all.mu.Lock()
	isLate := all.expected == 0 || r.hasJoined
	if !isLate {
		all.ends = append(all.ends, sendEnd)
	}
	isLast := len(all.ends) == all.expected
	all.mu.Unlock()

	r.hasJoined = true
	switch {
	case isLate:
		sendEnd()
	case isLast:
		all.sendEnds()
	}
}

func (r *rivals) sendEnds() {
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
