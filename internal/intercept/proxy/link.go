package proxy

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"
)

// link is what a framing knows of its connection, and how it reports a problem there.
type link struct {
	proxy    *Proxy
	at       *port
	toClient io.Writer
	loggedIn atomic.Bool
}

func (l *link) newTransaction() int64 { return l.proxy.transactions.Add(1) }

// report tells of something that the user must change.
func (l *link) report(err error) { l.proxy.problems.report(err) }

// suspect tells of something that the user must change if no log-in follows.
func (l *link) suspect(err error) { l.proxy.problems.suspect(l.at, err) }

// logIn says that the client has gone on without TLS.
func (l *link) logIn() {
	already := l.loggedIn.Swap(true)
	if !already {
		l.proxy.problems.logIn(l.at)
	}
}

func (l *link) logOut() {
	if l.loggedIn.Load() {
		l.proxy.problems.logOut(l.at)
	}
}

func (l *link) wantsTLS() error {
	return fmt.Errorf("a client of port %d seems to insist on TLS, which the proxy cannot read; turn it off with %s",
		l.at.number, l.at.server.protocol.withoutTLS)
}

// clientFailed reports why reading from the client ended, unless that was only a closed connection.
func (l *link) clientFailed(err error) {
	switch {
	case errors.Is(err, errTLS):
		l.report(l.wantsTLS())
	case errors.Is(err, errMalformed):
		l.report(fmt.Errorf("a client of port %d does not speak %s's protocol; check the port that the service is given",
			l.at.number, l.at.server.protocol.name))
	case errors.Is(err, errTooLarge):
		l.report(fmt.Errorf("a client of port %d sent a frame past the proxy's limit of %d MiB; "+
			"send that data straight to the server",
			l.at.number, frameLimit>>20))
	}
}

// serverFailed is clientFailed for the other side.
func (l *link) serverFailed(err error) {
	switch {
	case errors.Is(err, errMalformed):
		l.report(fmt.Errorf("the server at %s does not speak %s's protocol; check the URL's scheme and port",
			l.at.server.address, l.at.server.protocol.name))
	case errors.Is(err, errTooLarge):
		l.report(fmt.Errorf("the server at %s sent a frame past the proxy's limit of %d MiB; test on smaller data",
			l.at.server.address, frameLimit>>20))
	}
}
