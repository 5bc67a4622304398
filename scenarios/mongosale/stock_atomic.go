package mongosale

import (
	"context"

	"seckill/scenarios"
)

// StockAtomic is safe: the unique index allows one counter, and $inc hands every
// claim a different number.
type StockAtomic struct{ *Base }

// Setup creates the unique index, and still no counter.
func (s StockAtomic) Setup(ctx context.Context) error {
	return index(ctx, s.counters, "sale", unique())
}

// Claim is the very same as without the index. The server itself retries an
// upsert that loses the insert, because the filter is exactly the index's key.
func (s StockAtomic) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return StockUpsertNoIndex(s).Claim(ctx, c)
}

// Audit is the same too.
func (s StockAtomic) Audit(ctx context.Context) (scenarios.Audit, error) {
	return StockUpsertNoIndex(s).Audit(ctx)
}
