package app_test

import (
	"strings"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

func TestOpenLoadCatchesRacesOnRealServers(t *testing.T) {
	r := seckill(t, "--scenario=per-user --stages=300ms:0-1000,300ms:1000 --arrivals=poisson --seed=1 --redis="+testenv.Redis(t).URL+" --mongo="+sharedMongo(t).URL)
	if len(r.Results) != 4 {
		t.Fatal(r.Headline)
	}
	for _, res := range r.Results {
		want := map[scenarios.Expect]scenarios.Status{scenarios.Racy: scenarios.Broken, scenarios.Safe: scenarios.Held}[res.Expect]
		if res.Status != want || res.Claims+res.Unsent() != 450 || res.Service.Max > res.Latency.Max {
			t.Errorf("%s is %s (%s): %d claims, %+v, latency %+v, service %+v", res.FullName(), res.Status, res.Reason, res.Claims, res.Pacing, res.Latency, res.Service)
		}
	}
}

// Redis is paused for longer than the arrivals last.
func TestAPausedServerCannotHideItsQueue(t *testing.T) {
	server := testenv.Redis(t)
	client := redisClient(t, server)
	paused := func(args string) *report.Report {
		cfg := configure(t, "--scenario=stock --strategy=atomic --stock=3 --c=10 --rate=2000 --duration=250ms --redis="+server.URL+args)
		return execute(t.Context(), at(cfg, 10, func() { client.Do(t.Context(), "client", "pause", 1500) }))
	}
	if res := only(t, paused("")); res.Claims != 500 || res.PeakInFlight != 10 || res.Latency.P50 < 1000 || res.Service.P50 > res.Latency.P50/2 {
		t.Errorf("%d claims, peak %d, latency %+v, service %+v", res.Claims, res.PeakInFlight, res.Latency, res.Service)
	}
	r := paused(" --backlog=20 --strict")
	if res := only(t, r); res.Unsent() == 0 || res.Claims+res.Unsent() != 500 || *res.Counter != res.Claims || r.Verdict != report.Inconclusive || !r.Partial {
		t.Errorf("%s: %d claims, the store counted %d, %+v", r.Headline, res.Claims, *res.Counter, res.Pacing)
	}
}

func TestSweepShowsWhereARaceBegins(t *testing.T) {
	t.Parallel()
	r := execute(t.Context(), configureSweep(t, "--scenario=stock --c=64,1,16 --n=600 --redis="+testenv.Redis(t).URL))
	if r.Verdict != report.Pass || r.Headline != "naive broke, as expected (from c=16); atomic held" || len(r.Results) != 6 {
		t.Fatalf("%s: %s", r.Verdict, r.Headline)
	}
	for _, res := range r.Results {
		if res.Claims != 600 || res.PeakInFlight > res.Sweep || res.SerialControl != (res.Sweep == 1) || !strings.Contains(res.FullName(), "c=") {
			t.Errorf("%s: %d claims, peak %d, %s", res.FullName(), res.Claims, res.PeakInFlight, res.Status)
		}
	}
}
