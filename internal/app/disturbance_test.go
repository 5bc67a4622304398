package app_test

import (
	"context"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
	"seckill/scenarios/redissale"
)

type lateEvent struct {
	altered
	event func()
}

func (l lateEvent) Audit(ctx context.Context) (scenarios.Audit, error) {
	l.event()
	return l.Strategy.Audit(ctx)
}

func (l lateEvent) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return l.Strategy.Claim(ctx, c)
}

// beforeAudit has something happen between the first job's burst and its audit.
func beforeAudit(cfg *suite, event func(scenarios.Sale)) *suite {
	return wrap(cfg, func(inner scenarios.Strategy, _ catalogue.Stores, sale scenarios.Sale) scenarios.Strategy {
		return lateEvent{altered{Strategy: inner}, sync.OnceFunc(func() { event(sale) })}
	})
}

// excused runs a sale, and requires it and its history to name a cause and accuse nobody.
func excused(t *testing.T, cfg *suite, cause string) {
	t.Helper()
	cfg.History = t.TempDir()
	live := execute(t.Context(), cfg)
	replayed, err := offline(t, cfg.History)
	check(t, err)
	for name, r := range map[string]*report.Report{"run": live, "check": replayed} {
		res := only(t, r)
		inconclusive := r.Verdict == report.Inconclusive && res.Status == scenarios.Inconclusive
		if !inconclusive || !strings.Contains(res.Reason, cause) || len(res.Witnesses) > 0 {
			t.Errorf("%s: %s, %s (%s), %v; want the cause %q", name, r.Verdict, res.Status, res.Reason, res.Witnesses, cause)
		}
	}
}

// evictAll has Redis evict every key that expires, and then gives it room again.
func evictAll(t *testing.T, rdb *redis.Client) {
	t.Helper()
	for _, limit := range []string{"1", "0"} {
		if err := rdb.ConfigSet(t.Context(), "maxmemory", limit).Err(); err != nil {
			t.Error(err)
		}
		rdb.Get(t.Context(), "any") // Redis evicts before a command
	}
}

func TestLostRedisKeysAccuseNobody(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t, "--maxmemory-policy", "volatile-lru")
	rdb := redisClient(t, server)
	events := map[string]func(){
		"evicted_keys": func() { evictAll(t, rdb) },
		"FLUSHALL":     func() { rdb.FlushAll(t.Context()) },
		"FLUSHDB":      func() { rdb.FlushDB(t.Context()) },
		"restarted": func() {
			if err := server.Restart(t.Context()); err != nil {
				t.Error(err)
			}
		},
	}
	subjects := []string{
		"--scenario=per-user --strategy=atomic", "--scenario=stock --strategy=atomic",
		"--scenario=combined --strategy=atomic", "--scenario=combined --lua=../../examples/right.lua",
	}
	for cause, event := range events {
		for _, subject := range subjects {
			t.Run(cause+" "+subject, func(t *testing.T) {
				cfg := configure(t, subject+" --c=8 --n=1000 --redis="+server.URL)
				excused(t, at(cfg, 200, event), cause)
			})
		}
	}
}

func TestRedisThatRunsOutOfMemoryAccusesNobody(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t, "--maxmemory", "2mb", "--maxmemory-policy", "volatile-lru")
	args := "--scenario=per-user --strategy=atomic --clicks=2 --n=40000 --redis="
	excused(t, configure(t, args+server.URL), "evicted_keys")
}

func TestOnlyALossDuringABadSaleIsAnExcuse(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	other := redis.NewClient(&redis.Options{Addr: server.Addr, DB: 1})
	defer func() { _ = other.Close() }()
	args := small + "--scenario=stock --redis=" + server.URL

	flush := func() { other.FlushDB(t.Context()) }
	passes(t, execute(t.Context(), at(configure(t, args+" --strategy=atomic"), 50, flush)))

	res := only(t, seckill(t, args+" --strategy=naive"))
	if res.Status != scenarios.Broken {
		t.Errorf("after an earlier flush, naive is %s (%s)", res.Status, res.Reason)
	}
}

// moveSlot takes a sale's slot to the other of two nodes. Unless finish is set, it stops when the keys are there.
func moveSlot(t *testing.T, nodes []*redis.Client, sale scenarios.Sale, finish bool) {
	t.Helper()
	ctx := t.Context()
	slot := int(nodes[0].ClusterKeySlot(ctx, redissale.Prefix(sale)).Val())
	from, to := nodes[slot/8192], nodes[1-slot/8192]
	fromID, toID := from.ClusterMyID(ctx).Val(), to.ClusterMyID(ctx).Val()
	check(t, to.Do(ctx, "cluster", "setslot", slot, "importing", fromID).Err())
	check(t, from.Do(ctx, "cluster", "setslot", slot, "migrating", toID).Err())
	host, port, _ := net.SplitHostPort(to.Options().Addr)
	for _, key := range from.ClusterGetKeysInSlot(ctx, slot, 1000).Val() {
		check(t, from.Migrate(ctx, host, port, key, 0, 10*time.Second).Err())
	}
	if finish {
		check(t, to.Do(ctx, "cluster", "setslot", slot, "node", toID).Err())
		check(t, from.Do(ctx, "cluster", "setslot", slot, "node", toID).Err())
	}
}

func TestAMovedSlotAccusesNobody(t *testing.T) {
	t.Parallel()
	addrs, nodes := cluster(t)
	run := func(subject string, finish bool) {
		cfg := configure(t, small+subject+" --redis=redis://"+addrs[0])
		excused(t, beforeAudit(cfg, func(sale scenarios.Sale) { moveSlot(t, nodes, sale, finish) }), "slot")
	}
	run("--scenario=per-user --strategy=atomic", true)
	run("--scenario=combined --lua=../../examples/right.lua", true)
	if left := nodes[0].DBSize(t.Context()).Val() + nodes[1].DBSize(t.Context()).Val(); left > 0 {
		t.Errorf("the clean-up left %d keys", left)
	}
	run("--scenario=per-user --strategy=atomic", false)
}

func TestADroppedDatabaseAccusesNobody(t *testing.T) {
	t.Parallel()
	server := sharedMongo(t)
	db := mongoClient(t, server.Server).Database(server.name)
	for _, scenario := range scenarios.All() {
		cfg := configure(t, "--strategy=atomic --c=8 --n=400 --stock=20 --mongo="+server.URL, "--scenario="+string(scenario))
		excused(t, at(cfg, 100, func() { _ = db.Drop(t.Context()) }), "dropped")
	}
}

func TestTheAuditIsReadFromANewPrimary(t *testing.T) {
	t.Parallel()
	first, second := testenv.StandaloneMongo(t, "--replSet", "two"), testenv.StandaloneMongo(t, "--replSet", "two")
	admin := mongoClient(t, first).Database("admin")
	check(t, admin.RunCommand(t.Context(), bson.M{"replSetInitiate": bson.M{
		"_id": "two", "settings": bson.M{"electionTimeoutMillis": 3000, "heartbeatIntervalMillis": 200},
		"members": bson.A{bson.M{"_id": 0, "host": first.Addr}, bson.M{"_id": 1, "host": second.Addr}},
	}}).Err())
	set := *first
	set.URL = "mongodb://" + first.Addr + "," + second.Addr + "/?replicaSet=two&w=2"
	client := mongoClient(t, &set)
	_, err := client.Database("test").Collection("ready").InsertOne(t.Context(), bson.M{}) // waits for both
	check(t, err)

	cfg := configure(t, small+"--scenario=combined --strategy=atomic --mongo="+set.URL)
	passes(t, execute(t.Context(), beforeAudit(cfg, func(scenarios.Sale) {
		check(t, client.Database("admin").RunCommand(t.Context(), bson.M{"replSetStepDown": 60}).Err())
	})))
	left, err := client.Database("seckill").ListCollectionNames(t.Context(), bson.M{})
	if err != nil || len(left) > 0 {
		t.Errorf("the clean-up left %v, %v", left, err)
	}
}
