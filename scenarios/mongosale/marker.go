package mongosale

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// Records is the filter for all the documents of a sale's collection but its marker.
func Records() bson.M { return bson.M{"marker": bson.M{"$exists": false}} }

// Mark follows the set-up. It notes one document in each of the sale's collections, and puts a marker in any that is empty.
// It returns a function, to be called once, that removes the markers and reports whether one of those documents
// has gone. That is false if the server will not say.
func (s *Base) Mark(ctx context.Context) (lost func(context.Context) bool) {
	db := s.grants.Database()
	ours := bson.M{"name": bson.M{"$in": bson.A{s.counters.Name(), s.grants.Name()}}}
	names, _ := db.ListCollectionNames(ctx, ours) // a role may forbid the listing, and a sale does not depend on it

	var checks []func(context.Context) bool
	for _, name := range names {
		checks = append(checks, mark(ctx, db.Collection(name)))
	}
	return func(ctx context.Context) (isLost bool) {
		for _, check := range checks {
			if check(ctx) {
				isLost = true
			}
		}
		return isLost
	}
}

func mark(ctx context.Context, collection *mongo.Collection) (lost func(context.Context) bool) {
	if first, err := collection.FindOne(ctx, Records()).Raw(); err == nil {
		return func(ctx context.Context) bool {
			return errors.Is(collection.FindOne(ctx, bson.M{"_id": first.Lookup("_id")}).Err(), mongo.ErrNoDocuments)
		}
	}

	marker := bson.M{"_id": bson.NewObjectID(), "marker": true}
	if _, err := collection.InsertOne(ctx, marker); err != nil {
		return func(context.Context) bool { return false }
	}
	return func(ctx context.Context) bool {
		removed, err := collection.DeleteOne(ctx, marker)
		return err == nil && removed.DeletedCount == 0
	}
}
