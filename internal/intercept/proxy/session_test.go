package proxy

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"
)

// held is a ticket that a test works by hand.
type held struct {
	command   Command
	send      chan struct{} // closed to let the command go
	reply     chan Reply
	deliver   chan bool
	abandoned chan struct{}
}

func (h *held) Send() {
	select {
	case <-h.send:
	case <-h.abandoned:
	}
}

func (h *held) Answer(reply Reply) bool {
	h.reply <- reply
	return <-h.deliver
}

func (h *held) Abandon() { close(h.abandoned) }

// peers is the two ends of a connection through a proxy that holds every command.
type peers struct {
	*rig
	client, server net.Conn
	tickets        chan *held
}

func connectPeers(t *testing.T, scheme string) peers {
	t.Helper()
	listener, port := listenAnywhere(t)
	p := peers{rig: newRig(t, fmt.Sprintf("%s://127.0.0.1:%d", scheme, port)), tickets: make(chan *held, 10)}
	p.Handle(func(command Command) Ticket {
		ticket := &held{command, make(chan struct{}), make(chan Reply, 1), make(chan bool, 1), make(chan struct{})}
		p.tickets <- ticket
		return ticket
	})

	var err error
	p.client, err = net.Dial("tcp", p.address)
	must(t, err)
	p.server, err = listener.Accept()
	must(t, err)
	for _, conn := range []net.Conn{p.client, p.server} {
		must(t, conn.SetDeadline(time.Now().Add(waitLimit)))
		t.Cleanup(func() { _ = conn.Close() })
	}
	return p
}

func say(t *testing.T, conn net.Conn, text string) {
	t.Helper()
	_, err := io.WriteString(conn, text)
	must(t, err)
}

func hear(t *testing.T, conn net.Conn, want string) {
	t.Helper()
	got := make([]byte, len(want))
	_, err := io.ReadFull(conn, got)
	if err != nil || string(got) != want {
		t.Fatalf("heard %q, %v; want %q", got, err, want)
	}
}

// hearEnd requires the connection to end with nothing more on it.
func hearEnd(t *testing.T, conn net.Conn) {
	t.Helper()
	rest, err := io.ReadAll(conn)
	if len(rest) > 0 || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("heard %q, %v; want the end", rest, err)
	}
}

func TestCommandsAndRepliesKeepTheirOrder(t *testing.T) {
	p := connectPeers(t, "redis")
	say(t, p.client, "GET a\r\nPING\r\nGET b\r\n")
	first, second := receive(t, p.tickets), receive(t, p.tickets)
	if first.command.Text != "GET a" || second.command.Text != "GET b" || first.command.Connection != second.command.Connection {
		t.Fatalf("the commands are %+v and %+v", first.command, second.command)
	}
	close(second.send)
	close(first.send)
	hear(t, p.server, "GET a\r\nPING\r\nGET b\r\n")

	const push = ">2\r\n+invalidate\r\n*1\r\n+a\r\n"
	const replies = ":1\r\n+PONG\r\n|1\r\n+ttl\r\n:9\r\n:2\r\n"
	say(t, p.server, push+replies)
	hear(t, p.client, push)
	second.deliver <- true
	first.deliver <- true
	hear(t, p.client, replies)
	if a, b := receive(t, first.reply), receive(t, second.reply); a.Text != "1" || b.Text != "2" {
		t.Errorf("the replies are %v and %v", a, b)
	}
}

func TestAReplyCanBeLost(t *testing.T) {
	p := connectPeers(t, "redis")
	say(t, p.client, "INCR a\r\nINCR b\r\n")
	lost, next := receive(t, p.tickets), receive(t, p.tickets)
	close(lost.send)
	hear(t, p.server, "INCR a\r\n")
	say(t, p.server, ":1\r\n")
	lost.deliver <- false

	hearEnd(t, p.client)
	hearEnd(t, p.server)
	receive(t, next.abandoned)
	p.Close()
	select {
	case <-lost.abandoned:
		t.Error("an answered command was abandoned too")
	default:
	}
}

func TestAnEndedConnectionAbandonsItsCommands(t *testing.T) {
	for name, end := range map[string]func(peers){
		"the client leaves": func(p peers) { _ = p.client.Close() },
		"the server leaves": func(p peers) { _ = p.server.(*net.TCPConn).CloseWrite() },
		"the proxy closes":  func(p peers) { p.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			p := connectPeers(t, "redis")
			say(t, p.client, "BLPOP a 0\r\nDEL a\r\n")
			blocked, waiting := receive(t, p.tickets), receive(t, p.tickets)
			close(blocked.send)
			hear(t, p.server, "BLPOP a 0\r\n")

			end(p)
			receive(t, blocked.abandoned)
			receive(t, waiting.abandoned)
			hearEnd(t, p.server)
			must(t, p.Err())
		})
	}
}

func TestCloseDoesNotWaitForAHeldReply(t *testing.T) {
	p := connectPeers(t, "redis")
	say(t, p.client, "GET a\r\n")
	ticket := receive(t, p.tickets)
	defer close(ticket.deliver)
	close(ticket.send)
	hear(t, p.server, "GET a\r\n")
	say(t, p.server, ":1\r\n")
	receive(t, ticket.reply)

	p.Close()
	hearEnd(t, p.client)
}

func TestWithoutAHandlerEvenAPartingCommandPasses(t *testing.T) {
	p := connectPeers(t, "redis")
	p.Handle(nil)
	say(t, p.client, "DEL a\r\n")
	must(t, p.client.Close())
	hear(t, p.server, "DEL a\r\n")
	hearEnd(t, p.server)
}

func TestProblems(t *testing.T) {
	const (
		web        = "GET / HTTP/1.1\r\nHost: shop\r\n\r\n"
		sslRequest = "\x00\x00\x00\x08\x04\xd2\x16\x2f"
		redisPing  = "*1\r\n$4\r\nPING\r\n"
	)
	for _, c := range []struct{ scheme, client, server, want string }{
		{scheme: "postgres", client: web, want: "does not speak PostgreSQL"},
		{scheme: "postgres", client: redisPing, want: "does not speak PostgreSQL"},
		{scheme: "mysql", client: sslRequest, want: "does not speak MySQL"},
		{scheme: "redis", client: web, want: "does not speak Redis"},
		{scheme: "redis", client: sslRequest, want: "does not speak Redis"},
		{scheme: "mongodb", client: web, want: "does not speak MongoDB"},
		{scheme: "mongodb", client: redisPing, want: "does not speak MongoDB"},
		{scheme: "mongodb", client: "\x16\x03\x01\x02\x00", want: "tls=false"},
		{scheme: "postgres", client: pgStartup + "Q\x7f\x00\x00\x00", want: "limit of 64 MiB"},
		{scheme: "redis", client: "*1\r\n$999999999\r\n", want: "limit of 64 MiB"},
		{scheme: "mongodb", client: "\x00\x00\x00\x7f12345678\xdd\x07\x00\x00", want: "limit of 64 MiB"},
		{scheme: "redis", server: "$999999999\r\n", want: "test on smaller data"},
		{scheme: "mysql", server: "-ERR unknown command\r\n", want: "check the URL's scheme"},
	} {
		t.Run(c.scheme+" "+c.want, func(t *testing.T) {
			p := connectPeers(t, c.scheme)
			say(t, p.client, c.client)
			say(t, p.server, c.server)
			p.awaitProblem(t, c.want)
			hearEnd(t, p.client)
		})
	}
}

func TestAServerThatCannotBeReached(t *testing.T) {
	listener, port := listenAnywhere(t)
	r := newRig(t, fmt.Sprintf("redis://:hunter2@127.0.0.1:%d", port))
	must(t, r.Reach(t.Context()))
	must(t, listener.Close())

	err := r.Reach(t.Context())
	if err == nil || !strings.Contains(err.Error(), "cannot reach Redis") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("Reach gave %v", err)
	}
	client, err := net.Dial("tcp", r.address)
	must(t, err)
	defer func() { _ = client.Close() }()
	r.awaitProblem(t, "cannot reach Redis")
}

func TestListensOnlyOnLoopbackAndOnAFreePort(t *testing.T) {
	_, taken := listenAnywhere(t)
	url := fmt.Sprintf("redis://127.0.0.1:%d", taken)
	r := newRig(t, url)
	for _, listener := range r.listeners {
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			t.Errorf("it listens on %s", listener.Addr())
		}
	}

	_, err := Listen([]Route{{r.ports[0].number, url}})
	if err == nil || !strings.Contains(err.Error(), "choose another") {
		t.Errorf("a second proxy on the port gave %v", err)
	}
}

func TestALengthAloneTakesNoMemory(t *testing.T) {
	from := newWire(strings.NewReader("a few bytes"), nil)
	_, err := from.read(frameLimit)
	if err == nil || cap(from.held) > 2*readStep {
		t.Errorf("it gave %v, and took %d bytes", err, cap(from.held))
	}
}
