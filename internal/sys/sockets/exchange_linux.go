package sockets

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
)

// exchanger writes from within the callback of RawConn.Read. Go clears the socket's readiness before
// that callback, so the reply's own event is never lost, and no read is tried until it has come.
type exchanger struct {
	socket syscall.RawConn
	step   func(fd uintptr) bool // is made once, since a closure would be made for each request

	request, reply []byte
	written, read  int
	err            error
}

func newExchanger(conn net.Conn) *exchanger {
	tcp, isTCP := conn.(*net.TCPConn)
	if !isTCP {
		return nil
	}
	socket, err := tcp.SyscallConn()
	if err != nil {
		return nil
	}
	e := &exchanger{socket: socket}
	e.step = e.writeOrRead
	return e
}

// exchange reads nothing unless the whole request could be written at once.
func (e *exchanger) exchange(request, reply []byte) (written, read int, err error) {
	e.request, e.reply, e.written, e.read, e.err = request, reply, 0, 0, nil
	if err := e.socket.Read(e.step); err != nil {
		return e.written, 0, err
	}
	return e.written, e.read, e.err
}

// writeOrRead returns false to wait until the socket can be read.
func (e *exchanger) writeOrRead(fd uintptr) (isDone bool) {
	if e.written == 0 {
		n, err := syscall.Write(int(fd), e.request)
		if err != nil && !isTransient(err) {
			e.err = &net.OpError{Op: "write", Net: "tcp", Err: os.NewSyscallError("write", err)}
		}
		e.written = max(n, 0)
		return e.written < len(e.request)
	}

	n, err := syscall.Read(int(fd), e.reply)
	for errors.Is(err, syscall.EINTR) {
		n, err = syscall.Read(int(fd), e.reply)
	}
	switch {
	case err == nil && n == 0:
		e.err = io.EOF
	case err == nil:
		e.read = n
	case isTransient(err):
		return false
	default:
		e.err = &net.OpError{Op: "read", Net: "tcp", Err: os.NewSyscallError("read", err)}
	}
	return true
}

func isTransient(err error) bool {
	return errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EINTR)
}
