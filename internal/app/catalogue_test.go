package app_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

func count(res report.Result, rule scenarios.Rule) int64 {
	if n := res.Violations[rule]; n != nil {
		return *n
	}
	return -1
}

func isSQL(e catalogue.Entry) bool {
	return e.Backend == scenarios.Postgres || e.Backend == scenarios.MySQL
}

// usualStrategies leaves out those of the SQL servers, which take long to start and so have all their tests in one.
func usualStrategies() []catalogue.Entry { return slices.DeleteFunc(catalogue.All(), isSQL) }

// testCatalogue requires every safe strategy to hold and every racy one to be
// caught, each in one run.
func testCatalogue(t *testing.T, backend scenarios.Backend, server string) {
	t.Helper()
	const claims, stock = 403, 20
	for _, e := range catalogue.All() {
		if e.Backend != backend || e.Needs.Mongo && !strings.Contains(server, "--mongo") {
			continue
		}
		t.Run(string(e.Scenario)+"/"+e.Name, func(t *testing.T) {
			args := fmt.Sprintf("--scenario=%s --strategy=%s --backend=%s --c=64 --n=%d --stock=%d %s", e.Scenario, e.Name, backend, claims, stock, server)
			if e.Expect == scenarios.Racy && e.Scenario.LimitsStock() && !isSQL(e) {
				args += " --rounds=5" // a narrow race for the first coupon, or the last, has a single chance in each
			}
			res := only(t, seckill(t, args))
			if res.Claims != claims*int64(len(res.Rounds)) || len(res.Errors) > 0 || res.Unhealthy {
				t.Fatalf("%d claims, errors %v, reason %q", res.Claims, res.Errors, res.Reason)
			}
			if e.Expect == scenarios.Racy {
				checkRacy(t, res)
				return
			}
			want := int64(stock)
			if e.Scenario == scenarios.PerUser {
				want = 101
			}
			if res.Status != scenarios.Held || res.Outcomes[scenarios.Granted] != want || count(res, scenarios.LostGrants) != 0 {
				t.Errorf("%s (%s) with %v and %v; want held, audited, with %d granted", res.Status, res.Reason, res.Outcomes, res.Witnesses, want)
			}
		})
	}
}

func checkRacy(t *testing.T, res report.Result) {
	t.Helper()
	excess := max(count(res, scenarios.Oversells), count(res, scenarios.DoubleGrants))
	if res.Status != scenarios.Broken || (excess == 0) != (res.Strategy == "compensate") {
		t.Errorf("%s with %v; want broken, by granting too much unless it is compensate", res.Status, res.Witnesses)
	}
}

func TestCatalogueOnRedis(t *testing.T) {
	t.Parallel()
	urls := "--redis=" + testenv.Redis(t).URL + " --mongo=" + sharedMongo(t).URL
	for _, mode := range []string{"shared", "dedicated"} {
		t.Run(mode, func(t *testing.T) {
			testCatalogue(t, scenarios.Redis, urls+" --redis-connections="+mode)
		})
	}
}

func TestCatalogueOnMongo(t *testing.T) {
	t.Parallel()
	testCatalogue(t, scenarios.Mongo, "--mongo="+sharedMongo(t).URL)
}

func TestCatalogueOnKafkaOrKfake(t *testing.T) {
	t.Parallel()
	testCatalogue(t, scenarios.Kafka, "--kafka="+testenv.Kafka(t))
}

func TestCatalogueOnEmbeddedMiniredis(t *testing.T) {
	t.Parallel()
	testCatalogue(t, scenarios.Redis, "--redis="+testenv.Miniredis(t).URL)
}

func TestOneAtATimeEveryStrategyIsRight(t *testing.T) {
	t.Parallel()
	r := seckill(t, "--strategy=all --c=1 --n=40 --stock=5 --kafka="+testenv.Kafka(t)+" --redis="+testenv.Redis(t).URL+" --mongo="+sharedMongo(t).URL)
	if r.Verdict != report.Pass || len(r.Results) != len(usualStrategies()) {
		t.Fatalf("%s with %d results: %s", r.Verdict, len(r.Results), r.Headline)
	}
	for _, res := range r.Results {
		if !res.SerialControl || res.Status != scenarios.Inconclusive || res.PeakInFlight != 1 {
			t.Errorf("%v is %s (%s) with %v", res.Subject, res.Status, res.Reason, res.Witnesses)
		}
	}
}
