package sqlsale

import (
	"context"

	"seckill/scenarios"
)

// StockAtomic is safe: the check is the WHERE of the write, which the server tests again once it has the row's lock.
type StockAtomic struct{ *Base }

// Claim runs one conditional UPDATE.
func (s StockAtomic) Claim(ctx context.Context, _ scenarios.Claim) (scenarios.Outcome, error) {
	return s.autocommit(ctx, s.takeOne)
}
