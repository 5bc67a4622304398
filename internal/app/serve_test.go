package app_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/cli"
	"seckill/internal/serve"
	"seckill/internal/store/throwaway"
	"seckill/internal/target"
	"seckill/internal/testenv"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// instance starts `seckill serve`, and returns its URL and what shuts it down.
func instance(t *testing.T, args string) (url string, stop func()) {
	t.Helper()
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	resolve := cli.BindServe(flags)
	check(t, flags.Parse(strings.Fields("--port=0 "+args)))
	cfg, err := resolve()
	check(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	listening, ended := make(chan string, 1), make(chan error, 1)
	go func() { ended <- serve.Run(ctx, cfg, func(url string, _ target.Info) { listening <- url }) }()
	select {
	case url = <-listening:
	case err := <-ended:
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return url, stop
}

// ask sends one request on a connection of its own. Status 0 is an error.
func ask(method, url, body string) (status int, reply string) {
	request, _ := http.NewRequest(method, url, strings.NewReader(body))
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, strings.TrimSpace(string(text))
}

// balance spreads claims over instances in turn.
func balance(t *testing.T, urls ...string) *shop {
	t.Helper()
	turn := 0
	return openShop(t, func(s *shop, w http.ResponseWriter, r *http.Request) {
		var url string
		s.locked(func() { turn++; url = urls[turn%len(urls)] })
		status, _ := ask(r.Method, url+r.RequestURI, "")
		w.WriteHeader(status)
	})
}

func TestTwoInstancesShareASale(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, server *throwaway.Server, flag string) {
		t.Helper()
		for strategy, want := range map[string]scenarios.Status{"atomic": scenarios.Held, "naive": scenarios.Broken} {
			args := fmt.Sprintf("--stock=%d --strategy=%s --max-in-flight=32 %s%s", shopStock, strategy, flag, server.URL)
			a, _ := instance(t, args)
			b, _ := instance(t, args)
			res := only(t, seckill(t, balance(t, a, b).flags()+"&sale={{sale}} --rounds=3"))
			if res.Status != want || res.Unhealthy {
				t.Errorf("%s is %s (%s), with %v", strategy, res.Status, res.Reason, res.Replies)
			}
			_, audit := ask("GET", b+"/audit?sale="+res.Rounds[0].Sale, "")
			if want == scenarios.Held && (!strings.HasPrefix(audit, `{"issued":20,"holders":["`) || strings.Count(audit, ",") != shopStock) {
				t.Errorf("the audit is %s", audit)
			}
		}
	})
}

func TestEveryStrategyCanBeJoinedInMidSale(t *testing.T) {
	t.Parallel()
	testJoining(t, usualStrategies(), " --redis="+testenv.Redis(t).URL+" --mongo="+sharedMongo(t).URL)
}

func testJoining(t *testing.T, entries []catalogue.Entry, urls string) {
	t.Helper()
	for i, e := range entries {
		if e.Needs.Consumer {
			continue
		}
		args := fmt.Sprintf("--scenario=%s --backend=%s --strategy=%s --stock=2 --max-in-flight=2", e.Scenario, e.Backend, e.Name)
		var got []int
		for _, users := range []string{"a", "abc"} {
			url, stop := instance(t, args+urls)
			for _, user := range users {
				status, _ := ask("POST", fmt.Sprintf("%s/claim?sale=%d&user=%c", url, i, user), "")
				got = append(got, status)
			}
			stop()
		}
		want := map[scenarios.Scenario]string{scenarios.PerUser: "[200 409 200 200]", scenarios.Stock: "[200 200 410 410]", scenarios.Combined: "[200 409 200 410]"}
		if fmt.Sprint(got) != want[e.Scenario] {
			t.Errorf("%s: %v, want %s", args, got, want[e.Scenario])
		}
	}
}

func TestAServiceWithAnIdempotencyKeySurvivesResends(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t).URL
	for strategy, want := range map[string]scenarios.Status{"idempotent": scenarios.Held, "atomic": scenarios.Broken} {
		url, _ := instance(t, "--scenario=stock --stock=20 --strategy="+strategy+" --redis="+redis)
		res := only(t, seckill(t, "--scenario=stock --stock=20 --c=16 --n=200 --fault=lost-reply:0.02 --retries=5 --url="+url+"/claim?sale={{sale}}&user={{user}}&claim={{claim}}"))
		if res.Status != want || res.Injected.Resent == 0 {
			t.Errorf("%s is %s (%s), with %v", strategy, res.Status, res.Reason, res.Injected)
		}
	}
}

func TestGatewaySparesTheBackend(t *testing.T) {
	server := testenv.Redis(t)
	rdb := redisClient(t, server)
	for _, gateway := range []string{"--max-in-flight=1", "--rate-limit=50", "--sold-out-cache"} {
		url, stop := instance(t, "--scenario=stock --stock=3 --redis="+server.URL+" "+gateway)
		res := only(t, seckill(t, "--scenario=stock --stock=3 --c=32 --url="+url+"/claim?sale={{sale}}"))
		stop()
		// This strategy counts every claim that reaches it.
		reached, err := rdb.Get(t.Context(), "seckill:{"+res.Rounds[0].Sale+"}:issued").Int64()
		check(t, err)
		shed := res.Outcomes[scenarios.Shed]
		spared := shed > 0 && reached == res.Claims-shed
		if gateway == "--sold-out-cache" {
			spared = shed == 0 && reached <= 3+32 && res.Status == scenarios.Held
		}
		if !spared || len(res.Witnesses) > 0 {
			t.Errorf("%s: %d claims reached Redis, of %v; %v", gateway, reached, res.Outcomes, res.Witnesses)
		}
	}
}

func TestServeRequests(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	url, _ := instance(t, "--redis="+server.URL)
	for _, tc := range []struct {
		method, path, body string
		want               int
	}{
		{"POST", "/claim", `{"user": 7}`, 200},
		{"POST", "/claim", `user=7`, 409},
		{"POST", "/claim?user=7&sale=other", "", 200},
		{"POST", "/claim", "", 400},
		{"POST", "/claim?user=7&sale=*", "", 400},
		{"POST", "/claim?user=" + strings.Repeat("7", 257), "", 400},
		{"POST", "/claim?user=8", strings.Repeat("x", 4097), 413},
		{"GET", "/claim?user=8", "", 405},
	} {
		if status, reply := ask(tc.method, url+tc.path, tc.body); status != tc.want {
			t.Errorf("%s %.40s: %d %s, want %d", tc.method, tc.path, status, reply, tc.want)
		}
	}
	if _, audit := ask("GET", url+"/audit", ""); audit != `{"issued":1,"holders":["7"]}` {
		t.Errorf("the audit is %s", audit)
	}
	server.Stop()
	if status, reply := ask("POST", url+"/claim?user=9&sale=new", ""); status != http.StatusFailedDependency {
		t.Errorf("without Redis: %d %s", status, reply)
	}
}

func TestServeFinishesItsClaimsBeforeItEnds(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	rdb := redisClient(t, server)
	url, stop := instance(t, "--strategy=lock --redis="+server.URL)
	check(t, rdb.Set(t.Context(), "seckill:{default}:lock", "another", 0).Err())
	answered := make(chan int)
	go func() {
		status, _ := ask("POST", url+"/claim?user=1", "")
		answered <- status
	}()
	for rdb.Exists(t.Context(), "seckill:{default}:issued").Val() == 0 { // until the claim is in flight
		time.Sleep(time.Millisecond)
	}
	go stop()
	for status := -1; status != 0; { // until it takes no new ones
		status, _ = ask("GET", url, "")
	}
	check(t, rdb.Del(t.Context(), "seckill:{default}:lock").Err())
	if status := <-answered; status != http.StatusOK {
		t.Errorf("the claim in flight got %d", status)
	}
}
