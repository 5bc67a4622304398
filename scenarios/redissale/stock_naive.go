package redissale

import (
	"context"

	"seckill/scenarios"
)

// StockNaive is racy: claims that read the same count all write the same next one.
type StockNaive struct{ *Base }

// Claim runs GET, then SET.
func (s StockNaive) Claim(ctx context.Context, _ scenarios.Claim) (scenarios.Outcome, error) {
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
	return scenarios.Granted, nil
}
