package bench

import (
	"sync/atomic"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"seckill/internal/testenv"
)

const mongoClients, mongoClaims = 200, 20_000

// bareLoop sends the update of stock/capped to a fresh sale, and records nothing.
func bareLoop(b *testing.B, db *mongo.Database) float64 {
	b.Helper()
	ctx, counters := b.Context(), db.Collection(bson.NewObjectID().Hex())
	if _, err := counters.InsertOne(ctx, bson.M{"sale": "bare", "issued": int64(0)}); err != nil {
		b.Fatal(err)
	}
	var sent atomic.Int64
	var clients errgroup.Group
	start := time.Now()
	for range mongoClients {
		clients.Go(func() (err error) {
			for err == nil && sent.Add(1) <= mongoClaims {
				_, err = counters.UpdateOne(ctx, bson.M{"sale": "bare", "issued": bson.M{"$lt": int64(100)}}, bson.M{"$inc": bson.M{"issued": 1}})
			}
			return err
		})
	}
	if err := clients.Wait(); err != nil {
		b.Fatal(err)
	}
	return mongoClaims / time.Since(start).Seconds()
}

func BenchmarkMongo(b *testing.B) {
	server, binary := testenv.Mongo(b), build(b)
	client, err := mongo.Connect(options.Client().ApplyURI(server.URL).SetMaxPoolSize(mongoClients).SetMaxConnecting(mongoClients).SetRetryWrites(false))
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = client.Disconnect(b.Context()) }()
	db := client.Database("bare")
	bareLoop(b, db) // opens the connections

	rates := medians(b,
		side{"seckill stock/capped, c=200", func() float64 {
			return held(b, binary, "--scenario=stock --strategy=capped --c=200 --n=20000 --mongo="+server.URL).ClaimsPerSecond
		}},
		side{"a bare driver loop", func() float64 { return bareLoop(b, db) }})
	atLeast(b, 0.95, rates[0]/rates[1], "bare-loop")
}
