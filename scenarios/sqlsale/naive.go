package sqlsale

import (
	"context"

	"seckill/scenarios"
)

// Naive is racy: what it read is stale by the time it writes.
type Naive struct{ *Base }

// Claim runs SELECT, then UPDATE and INSERT, with no transaction.
func (s Naive) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return s.autocommit(ctx, func(db *conn) (scenarios.Outcome, error) {
		return s.readThenWrite(db, c, "")
	})
}
