package load

import (
	"context"
	"time"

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
