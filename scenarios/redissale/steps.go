package redissale

import (
	"context"

	"github.com/redis/go-redis/v9"

	"seckill/scenarios"
)

// look reads the user's key, if the sale has them, and the counter. It returns
// the outcome that they call for, which is only true until somebody else writes.
func (s *Base) look(ctx context.Context, rdb redis.Cmdable, c scenarios.Claim) (scenarios.Outcome, error) {
	if s.scenario.LimitsUsers() {
		found, err := rdb.Exists(ctx, s.userKey(c)).Result()
		if err != nil {
			return scenarios.Failed, err
		}
		if found > 0 {
			return scenarios.AlreadyClaimed, nil
		}
	}
	issued, err := rdb.Get(ctx, s.counter).Int64()
	if err != nil {
		return scenarios.Failed, err
	}
	if issued >= s.stock {
		return scenarios.SoldOut, nil
	}
	return scenarios.Granted, nil
}

// lookThenGrant is the check and the write that Watch and Lock each protect.
// MULTI keeps a lost connection from leaving half a grant.
func (s *Base) lookThenGrant(ctx context.Context, rdb redis.Cmdable, c scenarios.Claim) (scenarios.Outcome, error) {
	if outcome, err := s.look(ctx, rdb, c); outcome != scenarios.Granted {
		return outcome, err
	}
	_, err := rdb.TxPipelined(ctx, func(multi redis.Pipeliner) error {
		multi.Incr(ctx, s.counter)
		if s.scenario.LimitsUsers() {
			multi.Set(ctx, s.userKey(c), c.ID, ttl)
		}
		return nil
	})
	if err != nil {
		return firstWriteFailed(err)
	}
	return scenarios.Granted, nil
}
