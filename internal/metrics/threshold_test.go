package metrics_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckill/internal/metrics"
	"seckill/report"
	"seckill/scenarios"
)

// twoSpeeds has claims that took 1 ms, claims that took 1 s, and claims that were never sent.
func twoSpeeds(fast, slow, unsent int64) report.Result {
	h := hdrhistogram.New(1, 1e12, 3)
	_ = h.RecordValues(1e6, fast)
	_ = h.RecordValues(1e9, slow)
	res := report.Result{Histogram: report.Histogram{HDR: h}}
	res.Claims, res.Latency = fast+slow, &report.Latency{}
	if unsent > 0 {
		res.Pacing = &report.Pacing{Unsent: unsent}
	}
	return res
}

func TestPercentilesRoundTheRankUp(t *testing.T) {
	for _, c := range []struct {
		text               string
		fast, slow, unsent int64
		want               report.Verdict
	}{
		{"p99<50ms", 158, 2, 0, report.Fail},
		{"p99<50ms", 198, 2, 0, report.Pass},
		{"p90<50ms", 14, 2, 0, report.Fail},
		{"p99.9<50ms", 999, 1, 0, report.Pass},
		{"p99.9<50ms", 998, 1, 0, report.Fail},
		{"p99<50ms", 158, 1, 1, report.Fail},
		{"p99<50ms", 99, 0, 1, report.Pass},
		{"p99.9<50ms", 999, 0, 1, report.Pass},
		{"p99<5s", 98, 0, 1, report.Fail},
	} {
		threshold, err := metrics.ParseThreshold(c.text)
		if err != nil {
			t.Fatal(err)
		}
		if got := metrics.Gate(threshold, twoSpeeds(c.fast, c.slow, c.unsent)); got.Verdict != c.want {
			t.Errorf("%+v: %s, since %s", c, got.Verdict, got.Detail)
		}
	}
}

// A threshold that is accepted never passes without samples, never prefers a result
// that is worse in every way, and means the same under the name that reports give it.
func FuzzThreshold(f *testing.F) {
	for _, seed := range []string{
		"p99<50ms", "P99.9 <= 1 s", "p999<2s", "p0<1h", "max<1µs", "rps>=100/s", "errors<0.1%", "shed<=0", "unsent<.5",
		"p99>1s", "errors<5", "<",
	} {
		f.Add(seed)
	}
	better, worse := twoSpeeds(990, 10, 0), twoSpeeds(500, 400, 100)
	better.ClaimsPerSecond, worse.ClaimsPerSecond = 1000, 10
	worse.Outcomes = map[scenarios.Outcome]int64{scenarios.Failed: 50, scenarios.Shed: 50}
	f.Fuzz(func(t *testing.T, text string) {
		threshold, err := metrics.ParseThreshold(text)
		if err != nil {
			return
		}
		if empty := metrics.Gate(threshold, report.Result{}); empty.Verdict != report.Inconclusive {
			t.Fatalf("it is %s on no samples", empty.Verdict)
		}
		good, bad := metrics.Gate(threshold, better), metrics.Gate(threshold, worse)
		if bad.Verdict == report.Pass && good.Verdict != report.Pass {
			t.Fatalf("it passes when %s, and not when %s", bad.Detail, good.Detail)
		}
		again, err := metrics.ParseThreshold(good.Name)
		if err != nil || !reflect.DeepEqual(metrics.Gate(again, better), good) || strings.Contains(good.Detail+bad.Detail, "NaN") {
			t.Fatalf("%+v does not read back: %v", good, err)
		}
	})
}

func TestAMissThatMayBeSeckillsOwnIsInconclusive(t *testing.T) {
	res := twoSpeeds(0, 100, 0)
	res.CPULimited, res.ClaimsPerSecond, res.Outcomes = true, 10, map[scenarios.Outcome]int64{scenarios.Failed: 50}
	for text, want := range map[string]report.Verdict{
		"p99<50ms": report.Inconclusive, "rps>20": report.Inconclusive, "p99<2s": report.Pass, "errors<1%": report.Fail,
	} {
		threshold, err := metrics.ParseThreshold(text)
		if got := metrics.Gate(threshold, res).Verdict; err != nil || got != want {
			t.Errorf("%s: %s, %v", text, got, err)
		}
	}
}
