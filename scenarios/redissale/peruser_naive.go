package redissale

import (
	"context"

	"seckill/scenarios"
)

// PerUserNaive is racy: two clicks both find no key before either sets it.
type PerUserNaive struct{ *Base }

// Claim runs EXISTS, then SET.
func (s PerUserNaive) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	found, err := s.rdb.Exists(ctx, s.userKey(c)).Result()
	if err != nil {
		return scenarios.Failed, err
	}
	if found > 0 {
		return scenarios.AlreadyClaimed, nil
	}
	if err := s.rdb.Set(ctx, s.userKey(c), c.ID, ttl).Err(); err != nil {
		return firstWriteFailed(err)
	}
	return scenarios.Granted, nil
}
