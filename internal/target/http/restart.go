package http

import (
	"context"
	"fmt"
	"time"

	"seckill/internal/retry"
)

// dyingLimit is how long a killed service may keep its ports.
const dyingLimit = 3 * time.Second

// Restart kills the service outright, and returns when a new one takes connections. The set-up is not run again.
func (s *session) Restart(ctx context.Context) error {
	if err := s.environment.restart(ctx, s.site); err != nil {
		return err
	}
	for _, c := range s.pools {
		c.dropClosed()
	}
	return s.Warm(ctx)
}

func (r *Environment) restart(ctx context.Context, b *site) error {
	r.process.Kill()
	r.process = nil
	r.err = b.awaitDeath(ctx)
	if r.err == nil {
		r.err = r.startProcess(b)
	}
	return r.up(ctx, b)
}

// awaitDeath returns when no instance takes connections. One that lives on would pass for one that had lost nothing.
func (b *site) awaitDeath(ctx context.Context) error {
	deadline := time.Now().Add(dyingLimit)
	for _, claim := range b.requests {
		for b.acceptsAt(ctx, claim.Origin) == nil {
			if time.Now().After(deadline) {
				return fmt.Errorf("%s still listens after --start's command was killed; stop it, and give a command "+
					"that runs the service itself, and not as a daemon or in a container", claim.Origin)
			}
			if err := retry.Sleep(ctx, 5*time.Millisecond); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
