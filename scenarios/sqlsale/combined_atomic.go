package sqlsale

import (
	"context"

	"seckill/scenarios"
)

// CombinedAtomic is safe: each check is part of its write, and a repeat click's
// coupon is rolled back before another claim can see that it was taken.
type CombinedAtomic struct{ *Base }

// Setup makes the user the key of the grants.
func (s CombinedAtomic) Setup(ctx context.Context) error { return s.setup(ctx, "user_id") }

// Claim runs a conditional UPDATE and an INSERT, in a transaction.
func (s CombinedAtomic) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return s.transaction(ctx, "READ COMMITTED", func(db *conn) (scenarios.Outcome, error) {
		outcome, err := s.takeOne(db)
		if outcome != scenarios.Granted || err != nil {
			return outcome, err
		}
		return s.insertOnce(db, c)
	})
}
