package mongosale

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"seckill/scenarios"
)

// StockCapped is safe: the check is the filter of the write.
type StockCapped struct{ *Base }

// Claim runs $inc on a counter that is below the stock.
func (s StockCapped) Claim(ctx context.Context, _ scenarios.Claim) (scenarios.Outcome, error) {
	updated, err := s.counters.UpdateOne(ctx,
		bson.M{"sale": s.id, "issued": bson.M{"$lt": s.stock}},
		bson.M{"$inc": bson.M{"issued": 1}})
	if err != nil {
		return firstWriteFailed(err)
	}
	if updated.MatchedCount == 0 {
		return scenarios.SoldOut, nil
	}
	return scenarios.Granted, nil
}
