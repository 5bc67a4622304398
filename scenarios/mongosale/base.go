// Package mongosale holds the MongoDB strategies, one to a file.
//
// A sale has up to two collections: seckill_ID_counters, with one document
// {sale, issued}, and seckill_ID_grants, with a document {user, claim} per coupon.
package mongosale

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"seckill/scenarios"
)

type counter struct {
	Sale    string   `bson:"sale"`
	Issued  int64    `bson:"issued"`
	Holders []string `bson:"holders,omitempty"` // only in CombinedAtomic and Idempotent
	Claims  []int64  `bson:"claims,omitempty"`  // only in Idempotent
}

type grant struct {
	User  string `bson:"user"`
	Claim int64  `bson:"claim"`
}

// Base is one sale's collections on one client. A strategy embeds it, which
// supplies the usual Setup and Audit.
type Base struct {
	counters, grants *mongo.Collection

	id       string
	scenario scenarios.Scenario
	stock    int64
}

// Join names the sale's collections. The client must read from the primary and
// have its writes acknowledged.
func Join(db *mongo.Database, sale scenarios.Sale) *Base {
	return &Base{
		counters: db.Collection(Prefix(sale) + "counters"), grants: db.Collection(Prefix(sale) + "grants"),
		id: sale.ID, scenario: sale.Scenario, stock: sale.Stock,
	}
}

// Prefix is what the names of a sale's collections begin with.
func Prefix(sale scenarios.Sale) string { return "seckill_" + sale.ID + "_" }

// Setup creates the counter and an ordinary index on the users. That index
// prevents nothing; it only keeps a look-up from reading every grant.
func (s *Base) Setup(ctx context.Context) error { return s.setup(ctx, options.Index()) }

func (s *Base) setup(ctx context.Context, userIndex *options.IndexOptionsBuilder) error {
	if s.scenario.LimitsUsers() {
		if err := index(ctx, s.grants, "user", userIndex); err != nil {
			return err
		}
	}
	if !s.scenario.LimitsStock() {
		return nil
	}
	return s.createCounter(ctx)
}

// createCounter fixes the _id, so that a second process cannot add a second counter.
func (s *Base) createCounter(ctx context.Context) error {
	_, err := s.counters.InsertOne(ctx, bson.M{"_id": s.id, "sale": s.id, "issued": int64(0)})
	if mongo.IsDuplicateKeyError(err) {
		return nil
	}
	return err
}

func unique() *options.IndexOptionsBuilder { return options.Index().SetUnique(true) }

func index(ctx context.Context, on *mongo.Collection, field string, opts *options.IndexOptionsBuilder) error {
	_, err := on.Indexes().CreateOne(ctx, mongo.IndexModel{Keys: bson.D{{Key: field, Value: 1}}, Options: opts})
	return err
}

// Remove drops the sale's collections.
func (s *Base) Remove(ctx context.Context) error {
	return errors.Join(s.counters.Drop(ctx), s.grants.Drop(ctx))
}

// Empty deletes the sale's documents, which is much quicker than making its collections again.
func (s *Base) Empty(ctx context.Context) error {
	_, counters := s.counters.DeleteMany(ctx, bson.M{})
	_, grants := s.grants.DeleteMany(ctx, bson.M{})
	return errors.Join(counters, grants)
}
