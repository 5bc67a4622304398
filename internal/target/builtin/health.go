package builtin

import (
	"context"
	"slices"

	"seckill/internal/retry"
	"seckill/internal/store"
	"seckill/internal/target"
	"seckill/scenarios"
)

func (s *session) Ping(ctx context.Context) error {
	for _, server := range s.servers {
		if err := server.Ping(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Answers is Ping, and remembers a server that is gone.
func (s *session) Answers(ctx context.Context) error {
	for _, server := range s.servers {
		if server.unusable == nil {
			server.unusable = server.Ping(ctx)
			server.lost = server.unusable != nil
		}
		if server.unusable != nil {
			return server.unusable
		}
	}
	return nil
}

// GiveUp leaves it to Answers to find out which of two servers is gone.
func (s *session) GiveUp(cause error) {
	if len(s.servers) == 1 {
		s.servers[0].unusable, s.servers[0].lost = cause, true
	}
}

func (s *session) lost() bool {
	return slices.ContainsFunc(s.servers, func(s *server) bool { return s.lost })
}

func (s *session) Restart(ctx context.Context) error {
	if err := s.clients[0].Restart(ctx); err != nil {
		return err
	}
	always := func(error) bool { return true }
	for _, ping := range []func(context.Context) error{s.clients[0].Ping, s.servers[0].Ping} {
		if err := retry.WhileTransient(ctx, store.AdminLimit, always, ping); err != nil {
			return err
		}
	}

	if s.target.run.Script != nil { // its set-up would make the sale afresh
		return nil
	}
	return s.Setup(ctx) // as an application does that finds its keys gone
}

// Watch leaves out servers that seckill started: nobody else uses them, and what
// a restart fault does there is to be judged.
func (s *session) Watch(ctx context.Context) func(context.Context) target.Disturbance {
	var watched []store.LossCheck
	for _, clients := range s.clients {
		if clients.Watch != nil {
			watched = append(watched, clients.Watch(ctx))
		}
	}

	return func(ctx context.Context) target.Disturbance {
		if s.lost() {
			return target.Disturbance{}
		}
		for _, check := range watched {
			if cause := check(ctx); cause != "" {
				s.follow(ctx)
				return target.Disturbance{Cause: cause, Rules: scenarios.Rules()}
			}
		}
		return target.Disturbance{}
	}
}

// follow points the clean-up at wherever the sale's data is now.
func (s *session) follow(ctx context.Context) {
	again, err := s.target.join(ctx, s.entry, s.servers, s.sale)
	if err == nil { // or else the clean-up says what it left behind
		s.admin, s.clients = again.admin, again.clients
	}
}
