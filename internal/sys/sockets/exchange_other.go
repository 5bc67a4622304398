//go:build !linux

package sockets

import (
	"errors"
	"net"
)

// exchanger exists only on Linux. Elsewhere each request takes the plain path.
type exchanger struct{}

func newExchanger(net.Conn) *exchanger { return nil }

func (*exchanger) exchange(_, _ []byte) (written, read int, err error) {
	return 0, 0, errors.ErrUnsupported
}
