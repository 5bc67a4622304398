package mongosale

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"seckill/scenarios"
)

// PerUserIdempotent is safe even when claims are resent: the grant names the
// claim that won it, so a resend can tell its own grant from another click's.
type PerUserIdempotent struct{ *Base }

// Setup creates the unique index.
func (s PerUserIdempotent) Setup(ctx context.Context) error { return s.setup(ctx, unique()) }

// Claim runs the upsert, and looks at whose grant came back.
func (s PerUserIdempotent) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	var held grant
	err := s.grants.FindOneAndUpdate(ctx,
		bson.M{"user": c.User},
		bson.M{"$setOnInsert": bson.M{"claim": c.ID}},
		options.FindOneAndUpdate().SetUpsert(true).SetReturnDocument(options.After),
	).Decode(&held)
	if err != nil {
		return firstWriteFailed(err)
	}
	if held.Claim != c.ID {
		return scenarios.AlreadyClaimed, nil
	}
	return scenarios.Granted, nil
}
