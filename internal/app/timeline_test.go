package app_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckill/internal/app"
	"seckill/internal/sys/console"
	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

func checkSlotsAddUp(t *testing.T, r *report.Report) {
	t.Helper()
	for _, res := range r.Results {
		inSlots := map[scenarios.Outcome]int64{}
		for _, round := range res.Rounds {
			for _, slot := range round.Timeline {
				for outcome, n := range slot.Outcomes {
					inSlots[outcome] += n
				}
			}
		}
		for _, outcome := range scenarios.Outcomes() {
			if res.Claims == 0 || inSlots[outcome] != res.Outcomes[outcome] {
				t.Errorf("%s: the slots have %v, and the result %v", res.FullName(), inSlots, res.Outcomes)
			}
		}
	}
}

func written(t *testing.T, format func(io.Writer, *report.Report) error, r *report.Report) string {
	t.Helper()
	var text strings.Builder
	check(t, format(&text, r))
	return text.String()
}

// stallingService grants three claims, and answers none from 2 s to 2.6 s of a load of 100 a second.
// It tells the time by a claim's number, so that a busy machine cannot move the stall.
func stallingService(w http.ResponseWriter, r *http.Request) {
	claim, _ := strconv.Atoi(r.FormValue("claim"))
	arrival := time.Duration(claim+1) * 10 * time.Millisecond
	if arrival >= 2*time.Second {
		time.Sleep(2600*time.Millisecond - arrival)
	}
	if claim >= 3 {
		w.WriteHeader(http.StatusGone)
	}
}

// One run serves every check, since it takes 3 s.
func TestAStallShowsWhenItHappened(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(stallingService))
	defer service.Close()
	const flags = "--scenario=stock --stock=2 --rate=100 --duration=3s --threshold=p99<100ms"
	cfg := configure(t, flags, "--url="+service.URL+"?claim={{claim}}")
	var terminal strings.Builder
	live, err := app.Run(t.Context(), cfg.Suite, cfg.open, console.Console{Out: &terminal, Live: true})
	check(t, err)
	r, err := report.Parse([]byte(written(t, report.JSON, live)))
	check(t, err)

	t.Run("in the JSON", func(t *testing.T) {
		checkSlotsAddUp(t, r)
		var stalled, others []float64
		for _, slot := range only(t, r).Rounds[0].Timeline {
			switch {
			case slot.Latency == nil:
			case slot.Millis >= 2000 && slot.Millis < 2400:
				stalled = append(stalled, slot.Latency.P50)
			default:
				others = append(others, slot.Latency.P50)
			}
		}
		if len(stalled) == 0 || slices.Min(stalled) < 200 || slices.Min(others) >= slices.Min(stalled) {
			t.Errorf("p50 is %v from 2 s to 2.4 s, and otherwise %v", stalled, others)
		}
	})

	t.Run("on the page", func(t *testing.T) {
		bands := regexp.MustCompile(`<title>p99 was over 100ms from (\S+) to (\S+)</title>`)
		found := bands.FindAllStringSubmatch(written(t, report.HTML, r), -1)
		coversStall := func(band []string) bool {
			from, _ := time.ParseDuration(band[1])
			to, _ := time.ParseDuration(band[2])
			return from <= 2*time.Second && to >= 2500*time.Millisecond
		}
		if !slices.ContainsFunc(found, coversStall) {
			t.Errorf("the bands are %q", found)
		}
	})

	t.Run("in the histogram log", func(t *testing.T) {
		log := hdrhistogram.NewHistogramLogReader(strings.NewReader(written(t, report.HistogramLog, r)))
		var seconds []*hdrhistogram.Histogram
		for range 3 {
			h, err := log.NextIntervalHistogram()
			if h == nil {
				t.Fatalf("it has only %d intervals (%v)", len(seconds), err)
			}
			seconds = append(seconds, h)
		}
		third, begins := seconds[2], seconds[2].StartTimeMs()-seconds[0].StartTimeMs()
		if third.TotalCount() != 100 || third.Max() < 590e6 || begins < 1999 || begins > 2001 { // the log's times are floats
			t.Errorf("the third begins at %d ms, and has %d claims of up to %d ns", begins, third.TotalCount(), third.Max())
		}
	})

	t.Run("in the live view", func(t *testing.T) {
		for _, line := range []string{
			`http stock/service: \d+ of 300 claims, \ds left`,
			`  \d+ claims/s now; so far p50 \S+s, p99 \S+s`,
			`  3 granted, \d+ sold out`,
			`  already broken: 1 oversell\b`,
		} {
			if !regexp.MustCompile(line).MatchString(terminal.String()) {
				t.Errorf("no line matches %s in %q", line, terminal.String())
			}
		}
	})
}

func TestSlotsAddUpInAClosedLoad(t *testing.T) {
	t.Parallel()
	checkSlotsAddUp(t, seckill(t, "--scenario=combined --rounds=2 --n=600 --redis="+testenv.Redis(t).URL))
}

func TestAUsersHistoryHasATimelineFromItsFirstClaim(t *testing.T) {
	const someDay = 1_700_000_000_123_456_789
	const refusal = `{"claim":%d,"user":"u","start_ns":%d,"end_ns":%d,"outcome":"sold_out"}` + "\n"
	lines := `{"schema":1,"scenario":"stock","stock":0}` + "\n"
	for i := range int64(100) {
		start := someDay + i*int64(10*time.Millisecond)
		lines += fmt.Sprintf(refusal, i, start, start+1000)
	}
	path := filepath.Join(t.TempDir(), "sale.jsonl")
	check(t, os.WriteFile(path, []byte(lines), 0o600))
	r, err := offline(t, path)
	check(t, err)

	slots := only(t, r).Rounds[0].Timeline
	if len(slots) != 50 {
		t.Fatalf("%d slots, want 50", len(slots))
	}
	for i, slot := range slots {
		if slot.Millis != float64(20*i) || slot.Outcomes[scenarios.SoldOut] != 2 {
			t.Errorf("slot %d is %+v", i, slot)
		}
	}
}
