package sqlsale

import (
	"context"

	"seckill/scenarios"
)

// RepeatableRead reads from a snapshot. PostgreSQL refuses to update a row that has
// changed since then, which protects a counter, but not a row that is yet to be inserted.
// MySQL, whose default level this is, updates the row all the same.
type RepeatableRead struct{ *Base }

// Claim runs Naive's statements in a transaction.
func (s RepeatableRead) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return s.transaction(ctx, "REPEATABLE READ", func(db *conn) (scenarios.Outcome, error) {
		return s.readThenWrite(db, c, "")
	})
}
