package redissale

import (
	"context"

	"seckill/scenarios"
)

// CombinedCompensate never oversells, but is racy: a repeat click holds a coupon
// until it gives it back, and meanwhile others are told sold out.
type CombinedCompensate struct{ *Base }

// Claim refuses early if it can, takes a coupon, and gives it back if that was wrong.
func (s CombinedCompensate) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	if outcome, err := s.look(ctx, s.rdb, c); outcome != scenarios.Granted {
		return outcome, err
	}
	number, err := s.rdb.Incr(ctx, s.counter).Result()
	if err != nil {
		return firstWriteFailed(err)
	}
	if number > s.stock {
		return s.giveBack(ctx, scenarios.SoldOut)
	}
	first, err := s.rdb.SetNX(ctx, s.userKey(c), c.ID, ttl).Result()
	if err != nil {
		return scenarios.Unknown, err
	}
	if !first {
		return s.giveBack(ctx, scenarios.AlreadyClaimed)
	}
	return scenarios.Granted, nil
}

func (s CombinedCompensate) giveBack(ctx context.Context, refusal scenarios.Outcome) (scenarios.Outcome, error) {
	if err := s.rdb.Decr(ctx, s.counter).Err(); err != nil {
		return scenarios.Unknown, err
	}
	return refusal, nil
}
