package http

import (
	"io"
	"sync"
	"time"
)

// gathering is how long the first held request waits for the others.
const gathering = 2 * time.Millisecond

// lastBytes holds back the last byte of a sale's first claims, and then sends those in one go.
// The server has by then read the rest, so its handlers begin closer together.
type lastBytes struct {
	mu    sync.Mutex
	held  []lastByte
	fired bool
	gone  sync.WaitGroup // until the held bytes are
}

type lastByte struct {
	to    io.Writer
	value byte
}

// write is a plain one on a nil receiver, and once the bytes have been sent. It returns only when
// its own has: a service may reply before that, and the connection would then be used again.
func (v *lastBytes) write(conn io.Writer, request []byte) error {
	if v == nil {
		_, err := conn.Write(request)
		return err
	}
	last := len(request) - 1
	_, err := conn.Write(request[:last])
	if err != nil {
		return err
	}

	if v.hold(lastByte{conn, request[last]}) {
		v.gone.Wait()
		return nil
	}
	_, err = conn.Write(request[last:])
	return err
}

// hold reports false if it is too late.
func (v *lastBytes) hold(b lastByte) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.fired {
		return false
	}
	v.held = append(v.held, b)
	if len(v.held) == 1 {
		v.gone.Add(1)
		time.AfterFunc(gathering, v.fire)
	}
	return true
}

func (v *lastBytes) fire() {
	v.mu.Lock()
	defer v.mu.Unlock()
	defer v.gone.Done()
	v.fired = true
	for _, b := range v.held {
		_, _ = b.to.Write([]byte{b.value}) // on a broken connection, the read fails too
	}
}
