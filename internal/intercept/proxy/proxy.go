package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	dialLimit = 5 * time.Second
	// acceptPause is the wait after a failure to accept, such as running out of files.
	acceptPause = 50 * time.Millisecond
)

// Proxy forwards each of its ports to one server.
type Proxy struct {
	ports     []*port
	listeners []net.Listener
	handler   atomic.Pointer[Handler]
	problems  problems

	connections  atomic.Int64
	transactions atomic.Int64
	mongo        mongoTransactions
	lost         atomic.Pointer[error] // why a server could not be reached, the latest time

	stop    context.CancelFunc
	running sync.WaitGroup
}

// port is a route that is being served.
type port struct {
	number int
	server destination
}

// Listen opens the routes' ports on loopback. Everything passes until Handle is called.
func Listen(routes []Route) (*Proxy, error) {
	ctx, stop := context.WithCancel(context.Background())
	p := &Proxy{stop: stop}
	for _, route := range routes {
		if err := p.open(ctx, route); err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

func (p *Proxy) open(ctx context.Context, route Route) error {
	server, err := route.destination()
	if err != nil {
		return err
	}
	at := &port{route.Port, server}
	p.ports = append(p.ports, at)

	// A client may take localhost for either address.
	for _, host := range []string{"127.0.0.1", "::1"} {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(route.Port)))
		if host == "::1" && err != nil && !errors.Is(err, syscall.EADDRINUSE) {
			continue // this machine has no IPv6
		}
		if err != nil {
			return fmt.Errorf("the proxy cannot listen on port %d; choose another: %w", route.Port, err)
		}
		p.listeners = append(p.listeners, listener)
		p.running.Go(func() { p.accept(ctx, listener, at) })
	}
	return nil
}

func (p *Proxy) accept(ctx context.Context, listener net.Listener, at *port) {
	for ctx.Err() == nil {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(acceptPause)
			continue
		}
		p.running.Go(func() { p.serve(ctx, client, at) })
	}
}

func (p *Proxy) serve(ctx context.Context, client net.Conn, at *port) {
	server, err := at.dial(ctx)
	if err != nil {
		if ctx.Err() == nil {
			p.problems.report(err)
			p.lost.Store(&err)
		}
		_ = client.Close()
		return
	}
	newSession(p, at, client, server).run(ctx)
}

func (at *port) dial(ctx context.Context) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialLimit}
	server, err := dialer.DialContext(ctx, "tcp", at.server.address)
	if err != nil {
		return nil, fmt.Errorf("the proxy cannot reach %s at %s; start it, or correct the URL: %w",
			at.server.protocol.name, at.server.address, err)
	}
	return server, nil
}

// Reach checks that each server accepts a connection.
func (p *Proxy) Reach(ctx context.Context) error {
	for _, at := range p.ports {
		server, err := at.dial(ctx)
		if err != nil {
			return err
		}
		_ = server.Close()
	}
	return nil
}

// Watch returns a function that says why a server could not be reached for the service since now. That returns nil if it always could.
func (p *Proxy) Watch() (outage func() error) {
	before := p.lost.Load()
	return func() error {
		if latest := p.lost.Load(); latest != before {
			return *latest
		}
		return nil
	}
}

// Handle sets the handler of the commands that arrive from now on. With nil, they all pass.
func (p *Proxy) Handle(handler Handler) { p.handler.Store(&handler) }

func (p *Proxy) ticketFor(command Command) Ticket {
	handler := p.handler.Load()
	if handler == nil || *handler == nil {
		return nil
	}
	return (*handler)(command)
}

// Err returns the first thing that the user must change, or nil. If a client
// has just been refused TLS, it waits up to two seconds to see if that goes on without.
func (p *Proxy) Err() error { return p.problems.first() }

// Close ends every connection, and abandons the commands that have no reply yet.
// It does not wait for a Ticket's Answer to return.
func (p *Proxy) Close() {
	p.stop()
	for _, listener := range p.listeners {
		_ = listener.Close()
	}
	p.running.Wait()
}
