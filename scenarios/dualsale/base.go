// Package dualsale holds the strategies that decide in Redis and keep their
// grant records in MongoDB, one to a file.
//
// A sale's keys are seckill:{ID}:issued, holders, claims and stream. Its
// collection, seckill_ID_grants, has a document {_id: claim, user} per coupon.
package dualsale

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"seckill/scenarios"
	"seckill/scenarios/mongosale"
	"seckill/scenarios/redissale"
)

const ttl = scenarios.SaleTTL

type grant struct {
	Claim int64  `bson:"_id"`
	User  string `bson:"user"`
}

// Base is one sale's keys and collection. A strategy embeds it.
type Base struct {
	rdb      redis.UniversalClient
	grants   *mongo.Collection
	scenario scenarios.Scenario
	stock    int64

	counter, holders, claims, stream, marker string
}

// Join names the sale's keys and collection. Neither client may resend commands.
func Join(rdb redis.UniversalClient, db *mongo.Database, sale scenarios.Sale) *Base {
	prefix := redissale.Prefix(sale)
	return &Base{
		rdb: rdb, grants: db.Collection(mongosale.Prefix(sale) + "grants"), scenario: sale.Scenario, stock: sale.Stock,
		counter: prefix + "issued", holders: prefix + "holders", claims: prefix + "claims", stream: prefix + "stream",
		marker: redissale.Marker(sale),
	}
}

// setup makes the collection by way of an index, which may exist already.
func (s *Base) setup(ctx context.Context, script *redis.Script) error {
	_, err := s.grants.Indexes().CreateOne(ctx, mongo.IndexModel{Keys: bson.D{{Key: "user", Value: 1}}})
	return errors.Join(err, script.Load(ctx, s.rdb).Err(), s.rdb.SetNX(ctx, s.counter, 0, ttl).Err())
}

// Audit reads Redis's counter, then MongoDB's records, which are what counts as issued.
func (s *Base) Audit(ctx context.Context) (scenarios.Audit, error) {
	audit := scenarios.Audit{Holders: map[string]int64{}}
	counter, err := s.rdb.Get(ctx, s.counter).Int64()
	if err != nil && !errors.Is(err, redis.Nil) {
		return audit, err
	}
	cursor, err := s.grants.Find(ctx, mongosale.Records())
	if err != nil {
		return audit, err
	}
	var records []grant
	err = cursor.All(ctx, &records)
	for _, record := range records {
		audit.Holders[record.User]++
	}
	audit.Issued, audit.Counter = int64(len(records)), &counter
	return audit, err
}

// Remove deletes the sale's keys and drops its collection.
func (s *Base) Remove(ctx context.Context) error {
	return errors.Join(s.removeKeys(ctx), s.grants.Drop(ctx))
}

// Empty is Remove without the drop, which is much quicker than making the collection again.
func (s *Base) Empty(ctx context.Context) error {
	_, err := s.grants.DeleteMany(ctx, bson.M{})
	return errors.Join(err, s.removeKeys(ctx))
}

func (s *Base) removeKeys(ctx context.Context) error {
	return s.rdb.Del(ctx, s.counter, s.holders, s.claims, s.stream, s.marker).Err()
}
