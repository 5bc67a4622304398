package http

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"slices"
	"time"

	"github.com/valyala/fasthttp"

	"seckill/internal/sys/sockets"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
	"seckill/internal/traffic/load"
	"seckill/internal/traffic/pool"
)

const (
	largestReply  = 256 << 10
	largestHeader = 16 << 10

	// staleAfter is how long a connection may lie idle before the server is
	// suspected of having closed it.
	staleAfter = 500 * time.Millisecond
	inOrderFor = 500 * time.Millisecond
)

// client sends each request once, on a connection of its own. Ready-made
// clients resend on a connection that looks stale, and cannot say whether a
// request that failed had left; so only fasthttp's parser is used.
type client struct {
	origin  request.Origin
	address string // to dial
	sockets *sockets.Set
	tls     *tls.Config // nil for plain HTTP
	conns   int
	largest int // body of a reply
	idle    idle
}

type connection struct {
	net.Conn
	socket    *sockets.Asking // the same, below any TLS
	reader    *bufio.Reader
	request   []byte
	response  fasthttp.Response
	charset   charset
	memo      reply.Memo
	largest   int
	replies   int // that it has carried
	deadline  time.Time
	idleSince time.Time
}

// unsent is the error of a request that surely did not reach the server.
type unsent struct{ error }

func (u unsent) Unwrap() error { return u.error }

func newClient(origin request.Origin, address string, config *tls.Config) *client {
	c := &client{origin: origin, address: address, largest: largestReply, sockets: &sockets.Set{Dial: new(net.Dialer).DialContext}}
	if origin.TLS {
		c.tls = config.Clone()
		c.tls.ServerName, c.tls.ClientSessionCache = origin.Host, tls.NewLRUClientSessionCache(1)
	}
	return c
}

func (c *client) dial(ctx context.Context) (*connection, error) {
	conn, err := c.sockets.DialContext(ctx, "tcp", c.address)
	if err != nil {
		return nil, err
	}
	socket := sockets.NewAsking(conn)
	conn = socket
	if c.tls != nil {
		secure := tls.Client(conn, c.tls)
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return nil, withCertificateHint(err)
		}
		conn = secure
	}
	return &connection{Conn: conn, socket: socket, reader: bufio.NewReaderSize(conn, largestHeader), largest: c.largest, idleSince: time.Now()}, nil
}

// warm opens the connections, up to the first error. It begins one at a time, so that
// their order is the one in which the server accepts them, and hurries if that is slow.
func (c *client) warm(ctx context.Context) error {
	open := func(ctx context.Context, _ struct{}) (struct{}, error) {
		ctx, cancel := context.WithTimeout(ctx, sockets.ReachLimit)
		defer cancel()
		conn, err := c.dial(ctx)
		if err == nil {
			c.idle.put(conn)
		}
		return struct{}{}, err
	}

	missing := c.conns - c.idle.count()
	if missing <= 0 {
		return nil
	}
	for began := time.Now(); missing > 0 && time.Since(began) < inOrderFor; missing-- {
		if _, err := open(ctx, struct{}{}); err != nil {
			return err
		}
	}
	for result := range pool.Run(ctx, sockets.Openers, slices.Values(make([]struct{}, missing)), open) {
		if result.Err != nil {
			return result.Err
		}
	}
	return nil
}

func (c *client) take(ctx context.Context) (*connection, error) {
	for conn := c.idle.take(); conn != nil; conn = c.idle.take() {
		if time.Since(conn.idleSince) < staleAfter || conn.stillOpen() {
			return conn, nil
		}
		_ = conn.Close()
	}
	return c.dial(ctx)
}

// dropClosed closes idle connections, up to the first that is still open.
func (c *client) dropClosed() {
	for conn := c.idle.take(); conn != nil; conn = c.idle.take() {
		if conn.stillOpen() {
			c.idle.put(conn)
			return
		}
		_ = conn.Close()
	}
}

// stillOpen listens for a moment. An open connection has nothing to say.
func (conn *connection) stillOpen() bool {
	conn.deadline = time.Now().Add(time.Millisecond)
	_ = conn.SetDeadline(conn.deadline)
	_, err := conn.reader.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded)
}

// filler appends a request to a buffer.
type filler func(buffer []byte) []byte

// do sends one request, together with those of its rivals unless rival is nil. The reply is valid only during the call of read.
func (c *client) do(ctx context.Context, t *request.Template, fill filler, rival *load.Rival, read func(reply.Reply)) error {
	conn, err := c.take(ctx)
	if err != nil {
		return unsent{err}
	}
	answer, err := conn.exchange(ctx, t, fill, rival)
	if err == nil {
		read(answer)
	}
	if err != nil || t.Close || conn.response.ConnectionClose() || conn.reader.Buffered() > 0 {
		_ = conn.Close()
		return err
	}
	conn.replies, conn.idleSince = conn.replies+1, answer.Arrived
	c.idle.put(conn)
	return nil
}

func (conn *connection) exchange(ctx context.Context, t *request.Template, fill filler, rival *load.Rival) (reply.Reply, error) {
	if deadline, _ := ctx.Deadline(); !deadline.Equal(conn.deadline) {
		conn.deadline = deadline
		_ = conn.SetDeadline(deadline) // on a closed connection, the write fails too
	}

	conn.request = fill(conn.request)
	// The quick way is for a server that has shown that it keeps its connections.
	conn.socket.Begin(rival == nil && conn.replies > 1)
	conn.response.SkipBody = t.Head
	err := conn.writeRequest(rival)
	if err == nil {
		err = conn.readResponse()
	}
	switch {
	case err != nil && conn.socket.Written() == 0:
		return reply.Reply{}, unsent{err}
	case err != nil:
		return reply.Reply{}, err
	}
	return conn.decode(now())
}

func (conn *connection) writeRequest(rival *load.Rival) (err error) {
	if rival == nil {
		_, err = conn.Write(conn.request)
		return err
	}
	last := len(conn.request) - 1
	if _, err = conn.Write(conn.request[:last]); err == nil {
		rival.Finish(func() { _, err = conn.Write(conn.request[last:]) })
	}
	return err
}

var programStart = time.Now()

// now reads only the monotonic clock, which takes half as long as time.Now.
func now() time.Time { return programStart.Add(time.Since(programStart)) }
