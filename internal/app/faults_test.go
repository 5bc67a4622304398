package app_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.mongodb.org/mongo-driver/v2/bson"

	"seckill/internal/app"
	"seckill/internal/spec"
	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

const held scenarios.Rule = ""

// underFaults requires each run to break its rule, or to hold, and to have been expected to.
func underFaults(t *testing.T, common string, runs map[string]scenarios.Rule) {
	t.Helper()
	for args, rule := range runs {
		t.Run(args, func(t *testing.T) {
			r := seckill(t, "--c=32 --n=300 --stock=20 "+common+" "+args)
			if len(r.Results) == 0 || r.Verdict != report.Pass {
				t.Fatalf("%s; skipped: %v", r.Headline, r.Skipped)
			}
			for _, res := range r.Results {
				if rule == held && (res.Status != scenarios.Held || res.Expect != scenarios.Safe) || rule != held && (count(res, rule) < 1 || res.Expect != scenarios.Racy) {
					t.Errorf("%v is %s (%s) with %v", res.Subject, res.Status, res.Reason, res.Witnesses)
				}
				checkFired(t, res)
			}
		})
	}
}

func checkFired(t *testing.T, res report.Result) {
	t.Helper()
	for _, asked := range res.Faults {
		if kind, _, _ := strings.Cut(asked, ":"); res.Injected.Fired[scenarios.Fault(kind)] < 1 {
			t.Errorf("%v: %s never fired", res.Subject, asked)
		}
	}
}

func TestFaultsBreakSomeDesignsAndNotOthers(t *testing.T) {
	t.Parallel()
	urls := "--redis=" + testenv.Redis(t).URL + " --mongo=" + sharedMongo(t).URL
	const rare = "0.000001" // so that only the certain one fires
	underFaults(t, urls, map[string]scenarios.Rule{
		"--scenario=stock --strategy=atomic --fault=lost-reply:0.05":                          held,
		"--scenario=stock --strategy=atomic --retries=2 --fault=lost-reply:" + rare:           scenarios.PhantomGrants,
		"--strategy=idempotent --retries=2 --fault=lost-reply:0.05":                           held,
		"--scenario=stock,combined --strategy=lock --lock-ttl=200ms --fault=pause:1s:" + rare: scenarios.Oversells,
		"--scenario=combined --strategy=compensate,gate-then-issue --fault=crash:" + rare:     scenarios.PhantomGrants,
		"--scenario=combined --strategy=atomic,transaction --fault=crash:0.05":                held,
	})
}

func TestFaultsLeakNoConnections(t *testing.T) {
	t.Parallel()
	underFaults(t, "--scenario=stock --rounds=3 --c=4 --fault=crash:0.2,lost-reply:0.1", map[string]scenarios.Rule{
		"--strategy=watch --redis=" + testenv.Redis(t).URL:                       held,
		"--strategy=transaction --n=100 --stock=5 --mongo=" + sharedMongo(t).URL: held,
	})
}

func TestATimeOutBetweenTwoStepsCountsAsACrash(t *testing.T) {
	t.Parallel()
	args := "--scenario=stock --strategy=gate-then-issue --fault=pause:1h:0.000001 --timeout=1s --redis=" + testenv.Redis(t).URL + " --mongo=" + sharedMongo(t).URL
	for expect, want := range map[string]report.Verdict{"": report.Pass, "--expect=safe": report.Fail} {
		folder := t.TempDir()
		r := seckill(t, args+" "+expect, "--history="+folder)
		checked, err := app.Check([]string{folder}, spec.Demands{}, false)
		check(t, err)
		if count(only(t, r), scenarios.PhantomGrants) < 1 || r.Verdict != want || checked.Verdict != want {
			t.Errorf("%q: %s, and from its history %s", expect, r.Headline, checked.Headline)
		}
	}
}

func TestRestarts(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "redis-server", "mongod")
	underFaults(t, "--fault=restart", map[string]scenarios.Rule{
		"--backend=redis --strategy=atomic":                                                   scenarios.LostGrants,
		"--backend=redis --strategy=atomic,idempotent,write-behind --redis-durability=always": held,
		"--backend=mongo --strategy=atomic --scenario=combined":                               held,
	})
}

func TestTheSeedPicksEachFaultsShare(t *testing.T) {
	t.Parallel()
	args := "--scenario=stock --strategy=atomic --fault=lost-reply:0.05 --seed=3 --redis=" + testenv.Redis(t).URL
	first, again := only(t, seckill(t, args)), only(t, seckill(t, args))
	fired := first.Injected.Fired[scenarios.LostReply]
	paused := only(t, seckill(t, strings.Replace(args, "lost-reply:0.05", "pause:20ms:0.5", 1))).Injected.Fired[scenarios.Pause]
	if paused < 900 || paused > 1100 {
		t.Errorf("%d of 2,000 commands were paused; want about half", paused)
	}
	if fired < 50 || fired > 150 || first.Outcomes[scenarios.Unknown] != fired || again.Injected.Fired[scenarios.LostReply] != fired {
		t.Errorf("%v with %v, then %v; want about 5%% of 2,000 unknown, and as many with the same seed", first.Outcomes, first.Injected, again.Injected)
	}
}

func TestAConsumerThatDiesRecordsEachGrantOnce(t *testing.T) {
	t.Parallel()
	r := seckill(t, "--strategy=write-behind,queue --n=600 --fault=crash:0.1 --kafka="+testenv.Kafka(t)+" --redis="+testenv.Redis(t).URL+" --mongo="+sharedMongo(t).URL)
	if len(r.Results) != 6 {
		t.Fatalf("%s; skipped: %v", r.Headline, r.Skipped)
	}
	for _, res := range r.Results {
		if res.Status != scenarios.Held || res.Injected.InConsumer[scenarios.Crash] < 1 || res.DrainMS == nil || count(res, scenarios.LostGrants) != 0 {
			t.Errorf("%v is %s (%s) with %v, %v", res.Subject, res.Status, res.Reason, res.Witnesses, res.Injected)
		}
	}
}

func TestNoStrategyIsAccusedUnderFaultsThatItSurvives(t *testing.T) {
	t.Parallel()
	redis, mongo, kafka := testenv.Redis(t), sharedMongo(t), testenv.Kafka(t)
	safe := slices.DeleteFunc(usualStrategies(), func(e catalogue.Entry) bool { return e.Expect != scenarios.Safe })
	flags := map[scenarios.Fault]string{
		scenarios.LostReply: "--fault=lost-reply:0.05", scenarios.Crash: "--fault=crash:0.05", scenarios.Pause: "--fault=pause:20ms:0.02",
		scenarios.Retries: "--retries=2", scenarios.Restart: "--fault=restart --redis-durability=always",
	}
	var sales []string
	for seed := range 100 {
		e, random := safe[seed%len(safe)], rand.New(rand.NewPCG(uint64(seed), 0))
		args := fmt.Sprintf("--scenario=%s --strategy=%s --backend=%s --seed=%d --c=16 --n=100 --stock=8", e.Scenario, e.Name, e.Backend, seed)
		for !strings.Contains(args, "--fault") {
			for _, fault := range e.Survives {
				// A restart of MongoDB takes seconds, and has its own test.
				if random.IntN(2) == 0 && (fault != scenarios.Restart || len(e.Uses()) == 1 && e.Backend == scenarios.Redis) {
					args += " " + flags[fault]
				}
			}
		}
		if !strings.Contains(args, "restart") {
			args += " --redis=" + redis.URL + " --mongo=" + mongo.URL + " --kafka=" + kafka
		}
		if e.Name == "lock" {
			args += " --lock-ttl=300ms"
		}
		res := only(t, seckill(t, args))
		if res.Expect != scenarios.Safe || res.Status == scenarios.Broken || res.Unhealthy || res.Claims != 100 {
			t.Errorf("%s: %s (%s) with %v", args, res.Status, res.Reason, res.Witnesses)
		}
		checkFired(t, res)
		sales = append(sales, res.Rounds[0].Sale)
	}

	left, err := mongoClient(t, mongo.Server).Database(mongo.name).ListCollectionNames(t.Context(), bson.M{})
	check(t, err)
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(kafka, ",")...))
	check(t, err)
	defer client.Close()
	topics, err := kadm.NewClient(client).ListTopics(t.Context())
	check(t, err)
	for _, name := range slices.Concat(left, topics.Names(), redisClient(t, redis).Keys(t.Context(), "*").Val()) {
		if slices.ContainsFunc(sales, func(sale string) bool { return strings.Contains(name, sale) }) {
			t.Errorf("%s was left", name)
		}
	}
}
