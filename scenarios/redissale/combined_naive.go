package redissale

import (
	"context"

	"seckill/scenarios"
)

// CombinedNaive is racy: both of its checks are stale by the time it writes.
type CombinedNaive struct{ *Base }

// Claim runs EXISTS and GET, then a SET for each.
func (s CombinedNaive) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	found, err := s.rdb.Exists(ctx, s.userKey(c)).Result()
	if err != nil {
		return scenarios.Failed, err
	}
	if found > 0 {
		return scenarios.AlreadyClaimed, nil
	}
	issued, err := s.rdb.Get(ctx, s.counter).Int64()
	if err != nil {
		return scenarios.Failed, err
	}
	if issued >= s.stock {
		return scenarios.SoldOut, nil
	}
	if err := s.rdb.Set(ctx, s.counter, issued+1, ttl).Err(); err != nil {
		return firstWriteFailed(err)
	}
	if err := s.rdb.Set(ctx, s.userKey(c), c.ID, ttl).Err(); err != nil {
		return scenarios.Unknown, err
	}
	return scenarios.Granted, nil
}
