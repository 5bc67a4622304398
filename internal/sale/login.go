package sale

import (
	"context"
	"errors"
	"iter"

	"seckill/internal/traffic/load"
	"seckill/internal/traffic/pool"
)

// loggingIn is how many users log in at a time. A log-in is often slow by design.
const loggingIn = 32

// logIn logs the users in, up to the first error.
func (o *Owner) logIn(ctx context.Context, users iter.Seq[string]) error {
	o.LoggedIn.Store(0)
	session := o.Session
	if session.Journey.LogIn == nil {
		return nil
	}
	logIn := func(ctx context.Context, user string) ([]load.Step, error) {
		ctx, cancel := context.WithTimeout(ctx, o.Run.Timeout)
		defer cancel()
		defer context.AfterFunc(ctx, func() {
			if errors.Is(ctx.Err(), context.Canceled) { // by an interruption, or by another's failure
				session.Cut()
			}
		})()
		return session.Journey.LogIn(ctx, user)
	}
	atATime := min(max(o.Run.Concurrency/max(o.Run.Workers, 1), 1), loggingIn)
	for result := range pool.Run(ctx, atATime, users, logIn) {
		if result.Err != nil {
			return result.Err
		}
		o.Log.Meter.AddSteps(result.Value)
		o.LoggedIn.Add(1)
	}
	return ctx.Err()
}
