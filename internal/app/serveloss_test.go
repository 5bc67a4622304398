package app_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"seckill/internal/testenv"
	"seckill/scenarios"
)

func TestServeSetsALostSaleUpAgain(t *testing.T) {
	t.Parallel()
	redisServer, mongoServer := testenv.Redis(t), sharedMongo(t)
	rdb, db := redisClient(t, redisServer), mongoClient(t, mongoServer.Server).Database(mongoServer.name)
	for i, e := range usualStrategies() {
		if e.Name != "atomic" && e.Name != "gate-then-issue" {
			continue
		}
		name := fmt.Sprintf("--scenario=%s --backend=%s --strategy=%s", e.Scenario, e.Backend, e.Name)
		url, stop := instance(t, name+" --stock=10 --max-in-flight=32 --redis="+redisServer.URL+" --mongo="+mongoServer.URL)
		url += fmt.Sprintf("/claim?sale=%d&user=", i)
		if status, reply := ask("POST", url+"first", ""); status != http.StatusOK {
			t.Errorf("%s: %d %s", name, status, reply)
		}
		check(t, rdb.FlushAll(t.Context()).Err())
		check(t, db.Drop(t.Context()))
		time.Sleep(5 * time.Millisecond) // a lull

		res := only(t, seckill(t, small+"--scenario="+string(e.Scenario)+" --url="+url+"{{user}}"))
		if res.Status != scenarios.Held || len(res.Errors) > 0 {
			t.Errorf("%s is %s (%s), with %v and %v", name, res.Status, res.Reason, res.Errors, res.Witnesses)
		}
		stop()
	}
}

func TestAnAuditOfAnUnknownSaleMakesNothing(t *testing.T) {
	t.Parallel()
	redisServer, mongoServer := testenv.Redis(t), sharedMongo(t)
	urls := " --max-in-flight=2 --redis=" + redisServer.URL + " --mongo=" + mongoServer.URL
	for _, e := range usualStrategies() {
		if e.Needs.Consumer || e.Needs.ReplicaSet {
			continue
		}
		args := fmt.Sprintf("--scenario=%s --backend=%s --strategy=%s", e.Scenario, e.Backend, e.Name)
		url, stop := instance(t, args+urls)
		want := `{"issued":0}`
		if e.Scenario.LimitsUsers() || e.Name == "idempotent" || e.Needs.Mongo {
			want = `{"issued":0,"holders":[]}`
		}
		if status, audit := ask("GET", url+"/audit?sale=unknown", ""); status != http.StatusOK || audit != want {
			t.Errorf("%s: %d %s, want %s", args, status, audit, want)
		}
		stop()
	}
	collections, err := mongoClient(t, mongoServer.Server).Database(mongoServer.name).ListCollectionNames(t.Context(), bson.M{})
	check(t, err)
	if keys := redisClient(t, redisServer).Keys(t.Context(), "*").Val(); len(keys)+len(collections) > 0 {
		t.Errorf("the audits made %v and %v", keys, collections)
	}
}
