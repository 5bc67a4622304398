package mongo

import (
	"context"
	"regexp"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"seckill/internal/store"
	"seckill/internal/sys/sockets"
	"seckill/scenarios"
	"seckill/scenarios/mongosale"
)

func watch(db *mongo.Database, sale scenarios.Sale) func(context.Context) store.LossCheck {
	return func(ctx context.Context) store.LossCheck {
		before, _ := collectionIDs(ctx, db, sale) // a role may forbid the listing, and a run does not depend on it
		return func(ctx context.Context) string {
			after, err := collectionIDs(ctx, db, sale)
			gone := func(id string) bool { return !slices.Contains(after, id) }
			if err == nil && slices.ContainsFunc(before, gone) {
				return "a MongoDB collection of the sale was dropped during it; run again when nothing else drops them"
			}
			return ""
		}
	}
}

// collectionIDs returns the UUIDs of a sale's collections. One that is dropped and made again gets another.
func collectionIDs(ctx context.Context, db *mongo.Database, sale scenarios.Sale) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, sockets.ReachLimit)
	defer cancel()
	names := bson.Regex{Pattern: "^" + regexp.QuoteMeta(mongosale.Prefix(sale))}
	collections, err := db.ListCollectionSpecifications(ctx, bson.M{"name": names})
	var ids []string
	for _, collection := range collections {
		if collection.UUID != nil {
			ids = append(ids, string(collection.UUID.Data))
		}
	}
	return ids, err
}
