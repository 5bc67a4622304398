package mongosale

import (
	"context"

	"seckill/scenarios"
)

// PerUserNaive is racy: two clicks both find no grant before either inserts one.
type PerUserNaive struct{ *Base }

// Claim runs find, then insert.
func (s PerUserNaive) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	holds, err := s.holds(ctx, c)
	if err != nil {
		return scenarios.Failed, err
	}
	if holds {
		return scenarios.AlreadyClaimed, nil
	}
	if _, err := s.grants.InsertOne(ctx, grant{User: c.User, Claim: c.ID}); err != nil {
		return firstWriteFailed(err)
	}
	return scenarios.Granted, nil
}
