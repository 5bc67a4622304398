package sqlsale

import (
	"context"

	"seckill/scenarios"
)

// PerUserAtomic is safe: a unique key lets only one of a user's inserts in.
type PerUserAtomic struct{ *Base }

// Setup makes the user the key of the grants.
func (s PerUserAtomic) Setup(ctx context.Context) error { return s.setup(ctx, "user_id") }

// Claim runs one INSERT.
func (s PerUserAtomic) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return s.autocommit(ctx, func(db *conn) (scenarios.Outcome, error) {
		return s.insertOnce(db, c)
	})
}
