package sockets

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

func pair(t *testing.T) (*Asking, *net.TCPConn) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = listener.Close() }()
	client, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	must(t, err)
	server, err := listener.Accept()
	must(t, err)
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	must(t, client.SetDeadline(time.Now().Add(time.Minute)))
	return NewAsking(client), server.(*net.TCPConn)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ask(a *Asking, request []byte) (string, error) {
	a.Begin(true)
	if _, err := a.Write(request); err != nil {
		return "", err
	}
	reply := make([]byte, 2)
	_, err := io.ReadFull(a, reply)
	return string(reply), err
}

// large is more than a socket's buffers hold, so its first write is short.
var large = bytes.Repeat([]byte("0123456789abcdef"), 1<<20)

func TestEachRequestArrivesWholeAndOnceAtASlowReader(t *testing.T) {
	client, server := pair(t)
	requests := [][]byte{[]byte("first"), large, []byte("last")}
	received := make(chan []byte, 1)
	go func() {
		var all bytes.Buffer
		for _, request := range requests {
			time.Sleep(20 * time.Millisecond)
			_, _ = io.CopyN(&all, server, int64(len(request)))
			_, _ = server.Write([]byte("o"))
			time.Sleep(time.Millisecond)
			_, _ = server.Write([]byte("k"))
		}
		_, _ = io.Copy(&all, server)
		received <- all.Bytes()
	}()

	for _, request := range requests {
		if reply, err := ask(client, request); reply != "ok" || err != nil || client.Written() != len(request) {
			t.Fatalf("%q, %v, with %d of %d bytes written", reply, err, client.Written(), len(request))
		}
	}
	must(t, client.Close())
	if got := <-received; !bytes.Equal(got, bytes.Join(requests, nil)) {
		t.Errorf("the server got %d bytes, which are not the requests", len(got))
	}
}

func TestATimeOutEndsTheWaitForAReplyAndForRoomToWrite(t *testing.T) {
	for _, request := range [][]byte{[]byte("small"), large} {
		client, _ := pair(t)
		client.held = make([]byte, len(request)) // so that little time passes before the first write
		must(t, client.SetDeadline(time.Now().Add(time.Second)))
		if _, err := ask(client, request); !errors.Is(err, os.ErrDeadlineExceeded) || client.Written() == 0 || client.Written() == len(large) {
			t.Errorf("%v, with %d of %d bytes written", err, client.Written(), len(request))
		}
	}
}

func TestNothingLeavesOnceTheTimeIsUp(t *testing.T) {
	client, _ := pair(t)
	must(t, client.SetDeadline(time.Now().Add(-time.Second)))
	if _, err := ask(client, []byte("late")); !errors.Is(err, os.ErrDeadlineExceeded) || client.Written() != 0 {
		t.Errorf("%v, with %d bytes written", err, client.Written())
	}
}

func TestClosingEitherEndEndsTheWait(t *testing.T) {
	for _, want := range []error{net.ErrClosed, io.EOF} {
		client, server := pair(t)
		go func() {
			_, _ = io.CopyN(io.Discard, server, 4)
			_ = map[error]net.Conn{net.ErrClosed: client, io.EOF: server}[want].Close()
		}()
		if _, err := ask(client, []byte("wait")); !errors.Is(err, want) || client.Written() != 4 {
			t.Errorf("%v, with %d bytes written; want %v", err, client.Written(), want)
		}
	}
}

func TestAPeerThatClosedEarlierIsNoticed(t *testing.T) {
	client, server := pair(t)
	must(t, server.Close())
	time.Sleep(20 * time.Millisecond) // so that the event of that has come and gone
	if _, err := ask(client, []byte("late")); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v, want the closing", err)
	}
}
