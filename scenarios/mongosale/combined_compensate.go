package mongosale

import (
	"context"

	"seckill/scenarios"
)

// CombinedCompensate never oversells, but is racy: a repeat click holds a coupon
// until it gives it back, and meanwhile others are told sold out.
type CombinedCompensate struct{ *Base }

// Setup creates the counter and the unique index on users.
func (s CombinedCompensate) Setup(ctx context.Context) error { return s.setup(ctx, unique()) }

// Claim refuses early if it can, takes a coupon, and gives it back if that was wrong.
func (s CombinedCompensate) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	if outcome, _, err := s.look(ctx, c); outcome != scenarios.Granted {
		return outcome, err
	}
	number, err := s.add(ctx, 1)
	if err != nil {
		return firstWriteFailed(err)
	}
	if number > s.stock {
		return s.giveBack(ctx, scenarios.SoldOut)
	}
	inserted, err := s.insertOnce(ctx, c)
	if err != nil {
		return scenarios.Unknown, err
	}
	if !inserted {
		return s.giveBack(ctx, scenarios.AlreadyClaimed)
	}
	return scenarios.Granted, nil
}

func (s CombinedCompensate) giveBack(ctx context.Context, refusal scenarios.Outcome) (scenarios.Outcome, error) {
	if _, err := s.add(ctx, -1); err != nil {
		return scenarios.Unknown, err
	}
	return refusal, nil
}
