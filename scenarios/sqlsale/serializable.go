package sqlsale

import (
	"context"

	"seckill/scenarios"
)

// Serializable is safe: of two transactions that each write what the other read,
// one must start over. PostgreSQL finds the conflict; MySQL locks what is read, and finds a deadlock.
type Serializable struct{ *Base }

// Claim runs Naive's statements in a transaction.
func (s Serializable) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return s.transaction(ctx, "SERIALIZABLE", func(db *conn) (scenarios.Outcome, error) {
		return s.readThenWrite(db, c, "")
	})
}
