package mongosale

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"seckill/scenarios"
)

// holds reports whether the user has a grant.
func (s *Base) holds(ctx context.Context, c scenarios.Claim) (bool, error) {
	err := s.grants.FindOne(ctx, bson.M{"user": c.User}).Err()
	if errors.Is(err, mongo.ErrNoDocuments) {
		return false, nil
	}
	return err == nil, err
}

// look reads the user's grant, if the sale has them, and the counter. It returns
// the outcome that they call for, which is only true until somebody else writes.
func (s *Base) look(ctx context.Context, c scenarios.Claim) (outcome scenarios.Outcome, issued int64, err error) {
	if s.scenario.LimitsUsers() {
		holds, err := s.holds(ctx, c)
		if err != nil {
			return scenarios.Failed, 0, err
		}
		if holds {
			return scenarios.AlreadyClaimed, 0, nil
		}
	}
	var seen counter
	if err := s.counters.FindOne(ctx, bson.M{"sale": s.id}).Decode(&seen); err != nil {
		return scenarios.Failed, 0, err
	}
	if seen.Issued >= s.stock {
		return scenarios.SoldOut, seen.Issued, nil
	}
	return scenarios.Granted, seen.Issued, nil
}

// add changes the counter, creating it if there is none, and returns its new value.
func (s *Base) add(ctx context.Context, delta int64) (int64, error) {
	var after counter
	err := s.counters.FindOneAndUpdate(ctx,
		bson.M{"sale": s.id},
		bson.M{"$inc": bson.M{"issued": delta}},
		options.FindOneAndUpdate().SetUpsert(true).SetReturnDocument(options.After),
	).Decode(&after)
	return after.Issued, err
}

// insertOnce inserts the user's grant unless there is one, and reports whether it did.
func (s *Base) insertOnce(ctx context.Context, c scenarios.Claim) (bool, error) {
	err := s.grants.FindOneAndUpdate(ctx,
		bson.M{"user": c.User},
		bson.M{"$setOnInsert": bson.M{"claim": c.ID}},
		options.FindOneAndUpdate().SetUpsert(true).SetReturnDocument(options.Before),
	).Err()
	switch {
	case errors.Is(err, mongo.ErrNoDocuments): // there was none before
		return true, nil
	case mongo.IsDuplicateKeyError(err):
		return false, nil
	}
	return false, err
}
