package mongosale

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"seckill/scenarios"
)

// Naive is racy, for the stock and combined scenarios: what it read is stale by
// the time it writes, and claims that read the same count write the same next one.
type Naive struct{ *Base }

// Claim runs find, then $set, and inserts the grant if the sale records them.
func (s Naive) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	outcome, issued, err := s.look(ctx, c)
	if outcome != scenarios.Granted {
		return outcome, err
	}
	if _, err := s.counters.UpdateOne(ctx, bson.M{"sale": s.id}, bson.M{"$set": bson.M{"issued": issued + 1}}); err != nil {
		return firstWriteFailed(err)
	}
	if s.scenario.LimitsUsers() {
		if _, err := s.grants.InsertOne(ctx, grant{User: c.User, Claim: c.ID}); err != nil {
			return scenarios.Unknown, err
		}
	}
	return scenarios.Granted, nil
}
