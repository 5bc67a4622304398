package redissale

import (
	"context"

	"seckill/scenarios"
)

// StockCheckThenIncr is racy: INCR loses no update, but the check before it is stale.
type StockCheckThenIncr struct{ *Base }

// Claim runs GET, then INCR.
func (s StockCheckThenIncr) Claim(ctx context.Context, _ scenarios.Claim) (scenarios.Outcome, error) {
	issued, err := s.rdb.Get(ctx, s.counter).Int64()
	if err != nil {
		return scenarios.Failed, err
	}
	if issued >= s.stock {
		return scenarios.SoldOut, nil
	}
	if err := s.rdb.Incr(ctx, s.counter).Err(); err != nil {
		return firstWriteFailed(err)
	}
	return scenarios.Granted, nil
}
