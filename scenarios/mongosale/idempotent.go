package mongosale

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"seckill/scenarios"
)

// Idempotent is safe, for the stock and combined scenarios, even when claims are
// resent: one document holds the count, the holders and the claims that won.
// Refusals need no record, since one that is true stays true.
type Idempotent struct{ *Base }

// Setup creates the one document.
func (s Idempotent) Setup(ctx context.Context) error { return s.createCounter(ctx) }

// Claim runs a conditional write, and if that changes nothing, asks why.
func (s Idempotent) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	filter := bson.M{"sale": s.id, "issued": bson.M{"$lt": s.stock}, "claims": bson.M{"$ne": c.ID}}
	if s.scenario.LimitsUsers() {
		filter["holders"] = bson.M{"$ne": c.User}
	}
	updated, err := s.counters.UpdateOne(ctx, filter,
		bson.M{"$inc": bson.M{"issued": 1}, "$push": bson.M{"claims": c.ID, "holders": c.User}})
	if err != nil {
		return firstWriteFailed(err)
	}
	if updated.MatchedCount > 0 {
		return scenarios.Granted, nil
	}

	var mine counter
	err = s.counters.FindOne(ctx, bson.M{"sale": s.id}, options.FindOne().SetProjection(bson.M{
		"claims":  bson.M{"$elemMatch": bson.M{"$eq": c.ID}},
		"holders": bson.M{"$elemMatch": bson.M{"$eq": c.User}},
	})).Decode(&mine)
	switch {
	case err != nil:
		return scenarios.Failed, err
	case len(mine.Claims) > 0:
		return scenarios.Granted, nil
	case len(mine.Holders) > 0 && s.scenario.LimitsUsers():
		return scenarios.AlreadyClaimed, nil
	}
	return scenarios.SoldOut, nil
}

// Audit reads the one document.
func (s Idempotent) Audit(ctx context.Context) (scenarios.Audit, error) {
	return CombinedAtomic(s).Audit(ctx)
}
