package http

import (
	"context"
	"sync/atomic"

	"seckill/internal/intercept"
	"seckill/internal/intercept/proxy"
	"seckill/internal/target"
	"seckill/scenarios"
)

// Strike takes nil for no faults.
func (s *session) Strike(gates intercept.Gates) (end func() error) {
	var seen atomic.Bool
	outage := s.environment.Proxy.Watch()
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
		return outage()
	}
}

// Watch excuses a sale during which a database behind the proxy was down.
func (s *session) Watch(context.Context) func(context.Context) target.Disturbance {
	outage := s.environment.Proxy.Watch()
	return func(context.Context) target.Disturbance {
		if err := outage(); err != nil {
			return target.Disturbance{Cause: err.Error(), Rules: scenarios.Rules()}
		}
		return target.Disturbance{}
	}
}

// gated is the proxy.Ticket of a command that faults may strike. A reply is lost by cutting its connection.
type gated struct{ intercept.ProxyGate }

func (g gated) Send() { g.Before() }

func (g gated) Answer(reply proxy.Reply) (deliver bool) { return !g.After(reply.Commit) }

func (gated) Abandon() {}
