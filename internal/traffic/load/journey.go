package load

import (
	"context"
	"slices"
	"time"

	"seckill/internal/traffic/plan"
	"seckill/internal/traffic/pool"
	"seckill/scenarios"
)

// Journey is what a target sends besides its claims. The zero value is nothing.
type Journey struct {
	// LogIn is called once for each user, before the clock starts.
	LogIn func(ctx context.Context, user string) ([]Step, error)
	// Before sends the steps that come ahead of a claim.
	Before func(context.Context, scenarios.Claim) Approach
}

// Step is one request of a journey.
type Step struct {
	Name   string
	Took   time.Duration
	Failed bool
}

// Approach is a claim whose steps have been sent.
type Approach struct {
	Steps    []Step
	Reserved bool // they may have set stock aside for it
	// Claim sends its own request. If the claim Ended at its last step, Claim only says how.
	Claim Func
	Ended bool
}

// Stage sends the steps of a closed load's first claims, so that at the release it is
// the claims themselves that collide. Those that follow the leaders do so here too.
func (b *Burst) Stage(ctx context.Context) error {
	if b.Before == nil || b.Plan.Schedule != nil {
		return nil
	}
	var ahead, following []scenarios.Claim
	for claim := range b.Plan.All() {
		if len(ahead)+len(following) == b.Concurrency || claim.Stage != plan.Opening {
			break
		}
		switch claim.Role {
		case plan.Returns: // it begins only when its user's other clicks have ended
		case plan.Follows:
			following = append(following, claim.Claim)
		default:
			ahead = append(ahead, claim.Claim)
		}
	}

	defer context.AfterFunc(ctx, b.Cut)()
	before := func(ctx context.Context, c scenarios.Claim) (Approach, error) {
		ctx, cancel := context.WithTimeout(ctx, b.Timeout)
		defer cancel()
		return b.Before(ctx, c), nil
	}
	b.staged = map[int64]Approach{}
	for _, claims := range [][]scenarios.Claim{ahead, following} {
		for result := range pool.Run(ctx, b.Concurrency, slices.Values(claims), before) {
			if result.Err != nil {
				return result.Err
			}
			b.staged[result.Task.ID] = result.Value
		}
	}
	return ctx.Err()
}
