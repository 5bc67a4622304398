package http

import (
	"sync/atomic"

	"seckill/internal/intercept"
	"seckill/internal/intercept/proxy"
	"seckill/internal/redact"
	"seckill/internal/target"
)

// Strike takes nil for no faults.
func (s *session) Strike(gates intercept.Gates) (end func() error) {
	var seen atomic.Bool
	s.environment.Proxy.Handle(func(command proxy.Command) proxy.Ticket {
		seen.Store(true)
		if gates == nil {
			return nil
		}
		return gated{gates(command.Stores)}
	})

	return func() error {
		s.environment.Proxy.Handle(nil)
		if !seen.Load() {
			return s.environment.Blame(target.ErrNoCommand)
		}
		return nil
	}
}

// gated is the proxy.Ticket of a command that faults may strike. A reply is lost by cutting its connection.
type gated struct{ intercept.ProxyGate }

func (g gated) Send() { g.Before() }

func (g gated) Answer(reply proxy.Reply) (deliver bool) { return !g.After(reply.Commit) }

func (gated) Abandon() {}

func (s *session) MaskCommand(text string) string {
	return redact.Pieces(s.Mask(text), s.secrets, s.users.secrets, s.browsers.secrets())
}
