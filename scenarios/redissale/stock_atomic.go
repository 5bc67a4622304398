package redissale

import (
	"context"

	"seckill/scenarios"
)

// StockAtomic is safe: INCR hands every claim a different number.
type StockAtomic struct{ *Base }

// Claim runs INCR and compares the reply with the stock.
func (s StockAtomic) Claim(ctx context.Context, _ scenarios.Claim) (scenarios.Outcome, error) {
	number, err := s.rdb.Incr(ctx, s.counter).Result()
	if err != nil {
		return firstWriteFailed(err)
	}
	if number > s.stock {
		return scenarios.SoldOut, nil
	}
	return scenarios.Granted, nil
}

// Audit knows that refused claims are counted too.
func (s StockAtomic) Audit(ctx context.Context) (scenarios.Audit, error) {
	audit, err := s.Base.Audit(ctx)
	audit.Issued = min(audit.Issued, s.stock)
	return audit, err
}
