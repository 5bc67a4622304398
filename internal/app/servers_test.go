package app_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

const small = "--c=32 --n=200 --stock=10 "

func passes(t *testing.T, r *report.Report) {
	t.Helper()
	if r.Verdict != report.Pass {
		t.Errorf("%s: %s; skipped %v", r.Verdict, r.Headline, r.Skipped)
		for _, res := range r.Results {
			t.Log(res.Subject, res.Status, res.Reason, res.Errors, res.Witnesses)
		}
	}
}

// refused requires a run that sent nothing, says why, and keeps the password.
func refused(t *testing.T, r *report.Report, cause string) {
	t.Helper()
	text, err := json.Marshal(r)
	check(t, err)
	sent := len(r.Results) > 0 && r.Results[0].Claims > 0
	if r.Verdict != report.Inconclusive || sent || !strings.Contains(string(text), cause) || strings.Contains(string(text), "hunter") {
		t.Errorf("want an inconclusive run that names %q and no password, got %s", cause, text)
	}
}

func TestRunsShareAServerAndLeaveItAsItWas(t *testing.T) {
	t.Parallel()
	redisServer, mongoServer := testenv.Redis(t), sharedMongo(t)
	rdb, db := redisClient(t, redisServer), mongoClient(t, mongoServer.Server).Database(mongoServer.name)
	check(t, rdb.Set(t.Context(), "seckill:mine", "kept", 0).Err())
	_, err := db.Collection("seckill_mine").InsertOne(t.Context(), bson.M{})
	check(t, err)

	var runs sync.WaitGroup
	for range 2 {
		cfg := configure(t, small+"--seed=1 --redis="+redisServer.URL+" --mongo="+mongoServer.URL)
		runs.Go(func() { passes(t, execute(t.Context(), cfg)) })
	}
	runs.Wait()

	collections, err := db.ListCollectionNames(t.Context(), bson.M{})
	check(t, err)
	if left := fmt.Sprint(rdb.Keys(t.Context(), "*").Val(), collections); left != "[seckill:mine] [seckill_mine]" {
		t.Errorf("the servers hold %s", left)
	}
}

func TestKeptKeysAreTheSalesOwnAndExpire(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	passes(t, seckill(t, small+"--strategy=all --keep --redis="+server.URL))
	rdb := redisClient(t, server)
	keys := rdb.Keys(t.Context(), "*").Val()
	if len(keys) < 100 {
		t.Fatalf("only %d keys were kept", len(keys))
	}
	for _, key := range keys {
		if ttl := rdb.TTL(t.Context(), key).Val(); !strings.HasPrefix(key, "seckill:{") || ttl <= 0 {
			t.Errorf("%s has a TTL of %v", key, ttl)
		}
	}
}

func TestUnreachableServer(t *testing.T) {
	t.Parallel()
	address := "127.0.0.1:" + testenv.FreePort(t)
	refused(t, seckill(t, "--redis=redis://:hunter2@"+address), "refused")
	refused(t, seckill(t, "--mongo=mongodb://me:hunter2@"+address), "refused")
}

func TestRedisPassword(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t, "--requirepass", "hunter/2")
	passes(t, seckill(t, small+"--redis=redis://:hunter%2F2@"+server.Addr+"/3"))
	refused(t, seckill(t, "--redis=redis://:hunter3@"+server.Addr), "WRONGPASS")
	refused(t, seckill(t, "--redis="+server.URL), "NOAUTH")
}

func TestMongoPassword(t *testing.T) {
	t.Parallel()
	server := testenv.StandaloneMongo(t, "--auth")
	user := bson.D{{Key: "createUser", Value: "me"}, {Key: "pwd", Value: "hunter2"}, {Key: "roles", Value: bson.A{"readWriteAnyDatabase"}}}
	check(t, mongoClient(t, server).Database("admin").RunCommand(t.Context(), user).Err())
	passes(t, seckill(t, small+"--scenario=stock --mongo=mongodb://me:hunter2@"+server.Addr))
	refused(t, seckill(t, "--mongo=mongodb://me:hunter3@"+server.Addr), "Authentication failed")
	refused(t, seckill(t, small+"--mongo="+server.URL), "requires authentication")
}

func TestTooFewServerConnections(t *testing.T) {
	t.Parallel()
	t.Run("redis", func(t *testing.T) {
		url := testenv.Redis(t, "--maxclients", "50").URL
		refused(t, seckill(t, "--c=60 --redis-connections=dedicated --redis="+url), "raise its maxclients")
		passes(t, seckill(t, "--c=60 --redis="+url))
	})
	t.Run("mongo", func(t *testing.T) {
		refused(t, seckill(t, "--c=60 --mongo="+testenv.StandaloneMongo(t, "--maxConns", "50").URL), "raise its maxIncomingConnections")
	})
}

func TestTransactionOnStandaloneMongo(t *testing.T) {
	t.Parallel()
	args := small + "--scenario=combined --mongo=" + testenv.StandaloneMongo(t).URL
	refused(t, seckill(t, args+" --strategy=transaction"), "needs a replica set")

	r := seckill(t, args+" --strategy=all")
	passes(t, r)
	if len(r.Skipped) != 1 || r.Skipped[0].Strategy != "transaction" || r.Results[len(r.Results)-1].Status != scenarios.Held {
		t.Errorf("skipped %v; %s", r.Skipped, r.Headline)
	}
	if r := seckill(t, args+" --strategy=all --strict"); r.Verdict != report.Inconclusive {
		t.Errorf("with --strict: %s", r.Verdict)
	}
}
