package proxy

import (
	"context"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	gomongo "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"seckill/internal/testenv"
)

func TestMongo(t *testing.T) {
	server := testenv.Mongo(t)
	r := newRig(t, server.URL)
	// Without directConnection, the driver goes wherever the hello sends it.
	client, err := gomongo.Connect(options.Client().ApplyURI("mongodb://" + r.address + "/?compressors=zlib&maxPoolSize=1"))
	must(t, err)
	t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	shop := client.Database("shop")
	items := shop.Collection("items")
	hat := bson.M{"_id": "hat"}
	takeOne := bson.M{"$inc": bson.M{"stock": -1}}

	t.Run("commands outside a transaction", func(t *testing.T) {
		ctx := t.Context()
		must(t, client.Ping(ctx, nil))
		_, err := items.InsertOne(ctx, bson.D{{Key: "_id", Value: "hat"}, {Key: "stock", Value: 5}})
		must(t, err)
		if _, err := items.InsertOne(ctx, hat); err == nil {
			t.Error("a duplicate key was accepted")
		}
		must(t, items.FindOne(ctx, hat).Err())
		must(t, items.FindOneAndUpdate(ctx, hat, takeOne).Err())
		_, err = items.DeleteOne(ctx, bson.M{"password": "hunter2"})
		must(t, err)
		user := bson.D{{Key: "createUser", Value: "ann"}, {Key: "pwd", Value: "hunter2"}, {Key: "roles", Value: bson.A{}}}
		must(t, shop.RunCommand(ctx, user).Err())
		r.expect(t,
			`write commits: items.insert({_id: "hat", stock: 5}) -> 1 inserted`,
			`write failed: items.insert({_id: "hat"}) -> error 11000: E11000 duplicate key…`,
			`read: items.find({_id: "hat"}, {limit: 1}) -> stock=5`,
			`write commits: items.findAndModify({_id: "hat"}, {$inc: {stock: -1}}) -> stock=5`,
			`write: items.delete({password: ***}, {limit: 1}) -> 0 deleted`)
	})

	t.Run("transactions of one session", func(t *testing.T) {
		session, err := client.StartSession()
		must(t, err)
		defer session.EndSession(t.Context())
		ctx := gomongo.NewSessionContext(t.Context(), session)
		for _, end := range []func(context.Context) error{session.CommitTransaction, session.AbortTransaction} {
			must(t, session.StartTransaction())
			_, err := items.UpdateOne(ctx, hat, takeOne)
			must(t, err)
			must(t, end(ctx))
		}
		r.expect(t,
			`write t1: items.update({_id: "hat"}, {$inc: {stock: -1}}) -> 1 matched, 1 changed`,
			"end t1 commits: commitTransaction() -> ok",
			`write t2: items.update({_id: "hat"}, {$inc: {stock: -1}}) -> 1 matched, 1 changed`,
			"end t2: abortTransaction() -> ok")

		must(t, session.StartTransaction())
		_, err = items.UpdateOne(ctx, bson.M{"_id": "none"}, takeOne)
		must(t, err)
		must(t, session.CommitTransaction(ctx))
		r.expect(t, "write t1: items.update…", "end t1: commitTransaction() -> ok")
	})

	t.Run("a write that asks for no reply", func(t *testing.T) {
		unheard := shop.Collection("log", options.Collection().SetWriteConcern(writeconcern.Unacknowledged()))
		_, err := unheard.InsertOne(t.Context(), hat)
		must(t, err)
		must(t, unheard.FindOne(t.Context(), hat).Err())
		r.expect(t,
			`write: log.insert({_id: "hat"}) -> no reply asked for`,
			`read: log.find({_id: "hat"}, {limit: 1}) -> 1 document`)
	})

	t.Run("a log-in", func(t *testing.T) {
		ann, err := gomongo.Connect(options.Client().ApplyURI("mongodb://ann:hunter2@" + r.address + "/shop"))
		must(t, err)
		must(t, ann.Ping(t.Context(), nil))
		must(t, ann.Disconnect(t.Context()))
		r.expect(t)
		must(t, r.Err())
	})

	testNode(t, server.Addr, "mongodb://"+server.Addr+"/shop", "transaction",
		"read t1: coupons.find({_id: 1}, {limit: 1}) -> stock=2 remaining=2",
		`read t1: orders.find({user: "u22"}, {limit: 1}) -> no documents`,
		"read t1: orders.aggregate([{$match: {}}, {$group: {_id: 1, n: {$sum: 1}}}]) -> n=1",
		`write t1: orders.insert({user: "u22", _id: ObjectId(…`,
		"end t1 commits: commitTransaction() -> ok")
	testNode(t, server.Addr, server.URL, "conditional")
}
