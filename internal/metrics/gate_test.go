package metrics_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckill/internal/metrics"
	"seckill/report"
	"seckill/scenarios"
)

// spread has a claim for each latency from 1 to 1,000 ms.
func spread() report.Result {
	h := hdrhistogram.New(1, 1e12, 3)
	for ms := range int64(1000) {
		_ = h.RecordValue((ms + 1) * 1e6)
	}
	return report.Result{Histogram: report.Histogram{HDR: h}, Figures: report.Figures{
		Claims: 1000, ClaimsPerSecond: 500, Latency: &report.Latency{},
		Outcomes: map[scenarios.Outcome]int64{scenarios.Failed: 3, scenarios.Unknown: 4, scenarios.Shed: 100},
	}}
}

func TestThresholds(t *testing.T) {
	res := spread()
	for text, want := range map[string]string{
		"p50<510ms": "pass", "p50<0.49s": "fail", "P95 <= 940 ms": "fail", "p999<995ms": "fail", "p99.5<997ms": "pass", "max<1.1s": "pass",
		"claims_per_second>500": "fail", "claims/s>=500": "pass",
		"errors<0.7%": "fail", "errors<=0.7%": "pass", "error_rate<0.01": "pass", "errors<=0": "fail", "shed<10%": "fail",
		"p99": "in quotes", "p99<50": "its unit", "p99>50ms": "turn the > round", "mean<1s": "no figure", "p101<1s": "no figure",
		"errors<1": "write 1%", "errors<0": "use <=", "errors<NaN": "plain digits", "rps>1,000": "plain digits",
	} {
		threshold, err := metrics.ParseThreshold(text)
		got := fmt.Sprint(err)
		if err == nil {
			got = string(metrics.Gate(threshold, res).Verdict)
			if empty := metrics.Gate(threshold, report.Result{}); empty.Verdict != report.Inconclusive {
				t.Errorf("%s is %s on no samples", text, empty.Verdict)
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

func TestThresholdsOnAnOpenLoad(t *testing.T) {
	unsent, late := report.Pacing{Unsent: 250}, report.Pacing{Late: 1, MostLateMS: 50}
	lost, shared := report.Pacing{Unsent: 250, UnsentLate: 240}, report.Pacing{Unsent: 250, UnsentLate: 50}
	for _, tc := range []struct {
		pacing report.Pacing
		text   string
		want   report.Verdict
	}{
		{unsent, "p40<510ms", report.Pass}, {unsent, "p50<510ms", report.Fail}, {unsent, "p90<1h", report.Fail},
		{unsent, "unsent<=20%", report.Pass}, {unsent, "unsent<20%", report.Fail},
		{late, "p50<510ms", report.Pass}, {late, "p50<460ms", report.Inconclusive}, {late, "p50<440ms", report.Fail},
		{late, "p90<895ms", report.Inconclusive}, {late, "p90<870ms", report.Fail}, // the service time misses that too
		{report.Pacing{MostLateMS: 4}, "p50<498ms", report.Inconclusive},
		{lost, "unsent<=0", report.Inconclusive}, {lost, "p90<1h", report.Inconclusive}, {lost, "p50<440ms", report.Fail},
		{lost, "rps>600", report.Inconclusive}, {lost, "rps>700", report.Fail}, {lost, "errors<0.7%", report.Fail},
		{shared, "unsent<18%", report.Inconclusive}, {shared, "unsent<10%", report.Fail},
	} {
		res := spread()
		res.Pacing, res.Service = &tc.pacing, &report.Latency{P90: 880}
		threshold, err := metrics.ParseThreshold(tc.text)
		if err != nil {
			t.Fatal(err)
		}
		if got := metrics.Gate(threshold, res); got.Verdict != tc.want {
			t.Errorf("%+v: %s, as %s", tc, got.Verdict, got.Detail)
		}
	}
}

// timed is a result that held, with a round for each latency in milliseconds.
func timed(seconds float64, latencies ...float64) report.Result {
	res := report.Result{Status: scenarios.Held, Settings: report.Settings{Expect: scenarios.Safe, Concurrency: 1}}
	res.Violations = map[scenarios.Rule]*int64{scenarios.Oversells: new(int64), scenarios.LostGrants: new(int64)}
	for _, ms := range latencies {
		res.Rounds = append(res.Rounds, report.Round{Figures: report.Figures{Seconds: seconds, ClaimsPerSecond: 1000 / ms, Latency: &report.Latency{P50: ms, P99: ms}}})
	}
	return res
}

func TestBaseline(t *testing.T) {
	usual := timed(1, 10, 11, 9, 10, 10)
	changed := func(change func(*report.Result)) report.Result {
		res := timed(1, 10, 10, 10, 10, 10)
		change(&res)
		return res
	}
	oversold := changed(func(res *report.Result) { res.Status, *res.Violations[scenarios.Oversells] = scenarios.Broken, 3 })
	for name, tc := range map[string]struct {
		old, now report.Result
		want     string
	}{
		"the same":              {usual, usual, "pass pass"},
		"twice as slow":         {usual, timed(2, 20, 22, 18, 20, 20), "pass fail"},
		"with one wild round":   {timed(1, 10, 90, 9, 10, 10), timed(2, 20, 22, 18, 20, 200), "pass fail"},
		"within the tolerance":  {usual, timed(1, 13, 13, 13, 13, 13), "pass pass"},
		"below the floor":       {timed(1, .1, .1, .1, .1, .1), timed(1, .3, .3, .3, .3, .3), "pass pass"},
		"within the spread":     {usual, timed(1, 9, 10, 18, 25, 30), "pass pass"},
		"too few rounds":        {usual, timed(1, 90, 90, 90, 90), "pass skipped"},
		"too short":             {timed(.9, 10, 10, 10, 10, 10), timed(9, 90, 90, 90, 90, 90), "pass skipped"},
		"a new violation":       {usual, oversold, "fail pass"},
		"a known violation":     {oversold, oversold, "pass pass"},
		"an allowed violation":  {usual, changed(func(res *report.Result) { *res.Violations[scenarios.LostGrants] = 1 }), "fail pass"},
		"a rule goes unchecked": {usual, changed(func(res *report.Result) { res.Violations[scenarios.LostGrants] = nil }), "inconclusive pass"},
		"inconclusive":          {usual, changed(func(res *report.Result) { res.Status = scenarios.Inconclusive }), "inconclusive pass"},
		"newly unsent":          {usual, changed(func(res *report.Result) { res.Pacing = &report.Pacing{Unsent: 9, UnsentLate: 1} }), "pass fail"},
		"unsent by seckill":     {usual, changed(func(res *report.Result) { res.Pacing = &report.Pacing{Unsent: 9, UnsentLate: 8} }), "pass inconclusive"},
		"embedded":              {usual, changed(func(res *report.Result) { res.Embedded = true }), "pass inconclusive"},
		"missing":               {usual, changed(func(res *report.Result) { res.Strategy = "other" }), "fail skipped pass"},
		"new and broken":        {usual, changed(func(res *report.Result) { *res = oversold; res.Strategy = "other" }), "fail skipped fail"},
	} {
		var got []string
		for _, g := range (metrics.Baseline{Results: []report.Result{tc.old}, Tolerance: 0.4}).Gates([]report.Result{tc.now}) {
			got = append(got, map[bool]string{false: string(g.Verdict), true: "skipped"}[g.Skipped])
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: %v, want %s", name, got, tc.want)
		}
	}
}
