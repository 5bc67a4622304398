package mongosale

import (
	"context"

	"seckill/scenarios"
)

// StockUpsertNoIndex is racy inside the server: the first claims can each find
// no counter and each insert one, and every counter then sells from 1.
type StockUpsertNoIndex struct{ *Base }

// Setup creates an empty collection: no index, no counter.
func (s StockUpsertNoIndex) Setup(ctx context.Context) error {
	err := s.counters.Database().CreateCollection(ctx, s.counters.Name())
	if hasCode(err, codeNamespaceExists) {
		return nil
	}
	return err
}

// Claim runs an upsert with $inc and compares the result with the stock.
func (s StockUpsertNoIndex) Claim(ctx context.Context, _ scenarios.Claim) (scenarios.Outcome, error) {
	number, err := s.add(ctx, 1)
	if err != nil {
		return firstWriteFailed(err)
	}
	if number > s.stock {
		return scenarios.SoldOut, nil
	}
	return scenarios.Granted, nil
}

// Audit knows that refused claims are counted too.
func (s StockUpsertNoIndex) Audit(ctx context.Context) (scenarios.Audit, error) {
	return s.auditCounters(ctx, func(c counter) int64 { return min(c.Issued, s.stock) })
}
