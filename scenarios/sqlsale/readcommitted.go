package sqlsale

import (
	"context"

	"seckill/scenarios"
)

// ReadCommitted is racy: a transaction makes its writes all or nothing, but
// its reads lock nothing. This is PostgreSQL's default level.
type ReadCommitted struct{ *Base }

// Claim runs Naive's statements in a transaction.
func (s ReadCommitted) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return s.transaction(ctx, "READ COMMITTED", func(db *conn) (scenarios.Outcome, error) {
		return s.readThenWrite(db, c, "")
	})
}
