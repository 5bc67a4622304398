package mongosale

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"seckill/scenarios"
)

// CombinedAtomic is safe, also on a standalone server: the count and the holders
// are one document, and both checks are the filter of one write. The price is a
// document that grows with the stock, and MongoDB caps one at 16 MB.
type CombinedAtomic struct{ *Base }

// Setup creates the one document.
func (s CombinedAtomic) Setup(ctx context.Context) error { return s.createCounter(ctx) }

// Claim runs the conditional write.
func (s CombinedAtomic) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	updated, err := s.counters.UpdateOne(ctx,
		bson.M{"sale": s.id, "issued": bson.M{"$lt": s.stock}, "holders": bson.M{"$ne": c.User}},
		bson.M{"$inc": bson.M{"issued": 1}, "$push": bson.M{"holders": c.User}})
	if err != nil {
		return firstWriteFailed(err)
	}
	if updated.MatchedCount > 0 {
		return scenarios.Granted, nil
	}

	// Which check failed? Neither can be undone, so asking afterwards is safe.
	holds, err := s.counters.CountDocuments(ctx, bson.M{"sale": s.id, "holders": c.User})
	if err != nil {
		return scenarios.Failed, err
	}
	if holds > 0 {
		return scenarios.AlreadyClaimed, nil
	}
	return scenarios.SoldOut, nil
}

// Audit reads the one document.
func (s CombinedAtomic) Audit(ctx context.Context) (scenarios.Audit, error) {
	holders := map[string]int64{}
	audit, err := s.auditCounters(ctx, func(c counter) int64 {
		for _, user := range c.Holders {
			holders[user]++
		}
		return c.Issued
	})
	audit.Holders = holders
	return audit, err
}
