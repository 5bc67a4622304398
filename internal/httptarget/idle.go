package httptarget

import "sync"

// idle holds the connections that no claim is using. The last one in goes out
// first, so that a light load keeps a few fresh, and need not test stale ones.
type idle struct {
	mu    sync.Mutex
	conns []*connection
}

func (i *idle) put(conn *connection) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.conns = append(i.conns, conn)
}

// take returns nil if there is none.
func (i *idle) take() (conn *connection) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if last := len(i.conns) - 1; last >= 0 {
		conn, i.conns = i.conns[last], i.conns[:last]
	}
	return conn
}

func (i *idle) empty() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return len(i.conns) == 0
}
