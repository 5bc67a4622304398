package app_test

import (
	"slices"
	"strings"
	"testing"

	"seckill/internal/lesson"
	"seckill/internal/store/throwaway"
	"seckill/internal/testenv"
	"seckill/scenarios"
)

// nodeShop is the service in testdata/node, which shares no driver with seckill.
type nodeShop struct {
	dir    string
	server *throwaway.Server
}

func (n nodeShop) flags(t *testing.T, settings string) []string {
	t.Helper()
	return testenv.NodeFlags(t, n.dir, n.server, settings)
}

func (n nodeShop) explain(t *testing.T, settings, args string) *lesson.Lesson {
	t.Helper()
	return learn(t, explanation(t, "--scenario=combined --stock=1 "+args, n.flags(t, settings)...))
}

func plainRedis(tb testing.TB) *throwaway.Server {
	tb.Helper()
	return testenv.Redis(tb)
}

// pair is the patterns of the read and the write that cross.
type pair struct{ read, write string }

var (
	sqlPair  = pair{"SELECT remaining FROM coupons WHERE id = 1", "^UPDATE coupons SET remaining"}
	sqlPairs = map[string]pair{
		"naive": sqlPair, "transaction": sqlPair, "mutex": sqlPair,
		"orm": {"SELECT .id., .remaining. FROM .coupons.", "^UPDATE .coupons. SET .remaining."},
	}
	redisPairs = map[string]pair{
		"naive": {"^GET stock", "^DECR stock"}, "transaction": {"^GET stock", "^MULTI; DECR stock"},
		"mutex": {"^GET stock", "^MULTI; DECR stock"}, "orm": {"^GET stock", "^DECR stock"},
	}
	mongoPairs = map[string]pair{
		"naive": {"^coupons.find", "^coupons.update"}, "transaction": {"^orders.aggregate", "^orders.insert"},
		"mutex": {"^orders.aggregate", "^orders.insert"}, "orm": {"^coupons.find", "^coupons.update"},
	}
)

func TestExplainingANodeService(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "curl")
	dir := testenv.NodeService(t)
	sqlWays := []string{"for-update", "conditional", "serializable", "for-update POOL=1"}
	for name, server := range map[string]struct {
		start func(testing.TB) *throwaway.Server
		racy  map[string]pair
		safe  []string
	}{
		"postgres": {testenv.Postgres, sqlPairs, sqlWays},
		"mysql":    {testenv.MySQL, sqlPairs, sqlWays},
		"redis":    {plainRedis, redisPairs, []string{"lua", "spin-lock", "spin-lock POOL=1"}},
		"mongo":    {testenv.Mongo, mongoPairs, []string{"conditional", "mongo-transaction"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel() // most of the time goes on waiting for claims that are blocked
			shop := nodeShop{dir, server.start(t)}
			for way, want := range server.racy {
				t.Run(way, func(t *testing.T) { shop.testRacy(t, "POLLER=1 WAY="+way, want) })
			}
			for _, way := range server.safe {
				t.Run(way, func(t *testing.T) { shop.testSafe(t, "POLLER=1 WAY="+way) })
			}
			if name == "redis" {
				t.Run("one shared connection", func(t *testing.T) { shop.testRacy(t, "POOL=1 WAY=naive", redisPairs["naive"]) })
			}
		})
	}
}

func (n nodeShop) testRacy(t *testing.T, settings string, want pair) {
	t.Helper()
	l := n.explain(t, settings, "")
	namesPair(t, l, want.read, want.write)
	isORM := strings.HasSuffix(settings, "orm")
	folds := slices.ContainsFunc(l.Shown.Steps, func(step lesson.Step) bool { return step.Folded > 5 })
	if l.Rules[scenarios.Oversells] == 0 || len(l.Shown.Steps) > 16 || l.Burst != nil || folds != isORM {
		t.Error(lanes(t, l))
	}
	if !isORM && !strings.HasSuffix(settings, "mutex") { // those two are the hardest to replay
		return
	}

	order := l.Command[strings.LastIndex(l.Command, " --order="):]
	if again := n.explain(t, settings, order); again.Rules[scenarios.Oversells] != 1 || !slices.Equal(again.Shown.Order, l.Shown.Order) {
		t.Errorf("%s was replayed as\n%s", order, lanes(t, again))
	}
}

func (n nodeShop) testSafe(t *testing.T, settings string) {
	t.Helper()
	l := n.explain(t, settings, "--max-orderings=15")
	if l.IsBroken() || l.Orderings < 2 || l.Burst == nil {
		t.Error(lanes(t, l))
	}
}

func TestFaultsBetweenAServiceAndItsDatabase(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "curl")
	dir := testenv.NodeService(t)
	redis, postgres := nodeShop{dir, testenv.Redis(t)}, nodeShop{dir, testenv.Postgres(t)}
	const pause, lostReply = "--fault=pause:1s:0.000001", "--fault=lost-reply:0.000001" // only the certain one fires
	for _, tc := range []struct {
		shop       nodeShop
		way, fault string
		breaks     scenarios.Rule
	}{
		{redis, "expiring-lock", pause, scenarios.Oversells},
		{redis, "spin-lock", pause, held},
		{postgres, "retry-commit", lostReply, scenarios.PhantomGrants},
		{postgres, "conditional", lostReply, held},
	} {
		t.Run(tc.way, func(t *testing.T) {
			res := only(t, seckill(t, "--scenario=stock --stock=5 --n=40 --c=8 --clicks=1 "+tc.fault, tc.shop.flags(t, "WAY="+tc.way)...))
			if tc.breaks == held && res.Status != scenarios.Held || tc.breaks != held && count(res, tc.breaks) < 1 {
				t.Errorf("%s (%s) with %v", res.Status, res.Reason, res.Witnesses)
			}
			checkFired(t, res)
		})
	}
}
