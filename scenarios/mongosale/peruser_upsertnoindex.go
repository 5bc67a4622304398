package mongosale

import (
	"context"

	"seckill/scenarios"
)

// PerUserUpsertNoIndex is racy inside the server: an upsert looks and then
// inserts, and without a unique index nothing stops two from both inserting.
type PerUserUpsertNoIndex struct{ *Base }

// Claim runs findOneAndUpdate with $setOnInsert.
func (s PerUserUpsertNoIndex) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	inserted, err := s.insertOnce(ctx, c)
	if err != nil {
		return firstWriteFailed(err)
	}
	if !inserted {
		return scenarios.AlreadyClaimed, nil
	}
	return scenarios.Granted, nil
}
