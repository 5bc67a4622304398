package sqlsale

import (
	"context"

	"seckill/scenarios"
)

// ForUpdate locks the rows that it reads, so claims take turns at the counter.
// Without a counter it is racy: a user with no grant has no row to lock.
type ForUpdate struct{ *Base }

// Claim runs Naive's statements in a transaction, with FOR UPDATE on the reads.
func (s ForUpdate) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return s.transaction(ctx, "READ COMMITTED", func(db *conn) (scenarios.Outcome, error) {
		return s.readThenWrite(db, c, " FOR UPDATE")
	})
}
