package redissale

import (
	"context"

	"seckill/scenarios"
)

// PerUserAtomic is safe: the check and the write are one command.
type PerUserAtomic struct{ *Base }

// Claim runs SET NX with a TTL.
func (s PerUserAtomic) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	first, err := s.rdb.SetNX(ctx, s.userKey(c), c.ID, ttl).Result()
	if err != nil {
		return firstWriteFailed(err)
	}
	if !first {
		return scenarios.AlreadyClaimed, nil
	}
	return scenarios.Granted, nil
}
