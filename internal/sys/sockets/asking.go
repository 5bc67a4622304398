package sockets

import "net"

// Asking is a connection on which each request is followed by a reply.
//
// Go tries a read at once, and waits only when that finds nothing. Right after a request it never finds
// anything, and so wastes a system call. Asking can hold a request back, and send it from within the read.
type Asking struct {
	net.Conn
	exchanger *exchanger // nil where the system, or the connection, has no quicker way

	holds   bool
	held    []byte
	written int
}

// NewAsking returns a connection that behaves as conn does, until Begin is called.
func NewAsking(conn net.Conn) *Asking { return &Asking{Conn: conn, exchanger: newExchanger(conn)} }

// Begin comes before a request. If it is to be held, its writes only take effect with the next read, which
// then returns their error. That read does not notice that the peer has already half closed the connection.
func (a *Asking) Begin(hold bool) {
	a.holds, a.held, a.written = hold && a.exchanger != nil, a.held[:0], 0
}

// Written is how many bytes have left since Begin.
func (a *Asking) Written() int { return a.written }

func (a *Asking) Write(p []byte) (int, error) {
	if a.holds {
		a.held = append(a.held, p...)
		return len(p), nil
	}
	n, err := a.Conn.Write(p)
	a.written += n
	return n, err
}

func (a *Asking) Read(p []byte) (int, error) {
	request := a.held
	a.holds, a.held = false, a.held[:0]
	if len(request) == 0 {
		return a.Conn.Read(p)
	}

	written, read, err := a.exchanger.exchange(request, p)
	a.written += written
	if err != nil || written == len(request) {
		return read, err
	}
	if _, err := a.Write(request[written:]); err != nil { // the socket's buffer was full
		return 0, err
	}
	return a.Conn.Read(p)
}
