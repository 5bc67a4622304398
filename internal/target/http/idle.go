package http

import "sync"

// idle holds the connections that no claim is using.
type idle struct {
	mu sync.Mutex
	// used ones go out first, the latest first, so that a light load keeps a few
	// fresh and need not test stale ones.
	used []*connection
	// unused ones go out in the order that they were opened. A server that takes one
	// connection at a time is waiting on the first.
	unused []*connection
}

func (i *idle) put(conn *connection) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if conn.replies > 0 {
		i.used = append(i.used, conn)
	} else {
		i.unused = append(i.unused, conn)
	}
}

// take returns nil if there is none.
func (i *idle) take() (conn *connection) {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch last := len(i.used) - 1; {
	case last >= 0:
		conn, i.used = i.used[last], i.used[:last]
	case len(i.unused) > 0:
		conn, i.unused = i.unused[0], i.unused[1:]
	}
	return conn
}

func (i *idle) count() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return len(i.used) + len(i.unused)
}
