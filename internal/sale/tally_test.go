package sale

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

func logOf(scenario scenarios.Scenario, stock int64, claims []load.Ended) *Log {
	log := NewLog(Facts{Subject: report.Subject{Scenario: scenario}, Settings: report.Settings{Stock: &stock}})
	for _, claim := range claims {
		log.Add(&claim, nil)
		log.Elapsed = max(log.Elapsed, claim.End)
	}
	return log
}

func timelineOf(log *Log, claims int64) []report.Slot {
	return log.Timeline.Report(log.Settings, claims)
}

const fewestSlots, mostSlots = 20, 250

func millis(d time.Duration) float64 { return float64(d) / 1e6 }

func claimAt(start, took time.Duration, outcome scenarios.Outcome) load.Ended {
	return load.Ended{Record: scenarios.Record{Start: start, End: start + took, Outcome: outcome}}
}

// scattered is claims in no order over a length of time. A tenth of them fail.
func scattered(n int, length time.Duration) (claims []load.Ended) {
	random := rand.New(rand.NewPCG(1, 2))
	within := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
	for i := range n {
		outcome := scenarios.SoldOut
		if i%10 == 9 {
			outcome = scenarios.Failed
		}
		claims = append(claims, claimAt(within(length), within(min(length, time.Second))/10, outcome))
	}
	return claims
}

// throughGob is the tally as it comes from a worker.
func throughGob(t *testing.T, sent Tally) (received Tally) {
	t.Helper()
	var wire bytes.Buffer
	if err := gob.NewEncoder(&wire).Encode(sent); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&wire).Decode(&received); err != nil {
		t.Fatal(err)
	}
	return received
}

func TestSlotsAreBoundedAndAddUp(t *testing.T) {
	for _, n := range []int{0, 1, 100, 5000} {
		for length := time.Duration(10); length < 100*scenarios.SaleTTL; length *= 7 {
			log := logOf(scenarios.Stock, 0, scattered(n, length))
			slots := timelineOf(log, int64(n))

			var soldOut, failed int64
			for _, slot := range slots {
				soldOut += slot.Outcomes[scenarios.SoldOut]
				failed += slot.Outcomes[scenarios.Failed]
			}
			if failed != int64(n/10) || soldOut+failed != int64(n) {
				t.Errorf("%d claims in %v: the slots have %d sold out and %d failed", n, length, soldOut, failed)
			}
			if len(slots) < fewestSlots || len(slots) > mostSlots || len(log.Timeline.Slots) > mostSlots {
				t.Errorf("%d claims in %v: %d slots kept, and %d reported", n, length, len(log.Timeline.Slots), len(slots))
			}
			if end := slots[len(slots)-1].Millis + slots[1].Millis; end < millis(log.Elapsed) {
				t.Errorf("%d claims in %v: the slots end at %v ms", n, log.Elapsed, end)
			}
		}
	}
}

func TestAClaimIsInTheSlotOfItsArrival(t *testing.T) {
	waited := claimAt(4*time.Second, time.Second, scenarios.SoldOut)
	waited.Wait = 3 * time.Second
	for _, slot := range timelineOf(logOf(scenarios.Stock, 0, []load.Ended{waited}), 1) {
		hasIt := slot.Latency != nil && slot.Latency.P50 == 4000
		if hasIt != (slot.Millis == 1000) {
			t.Errorf("the slot at %v ms has %+v", slot.Millis, slot.Latency)
		}
	}
}

func TestWorkersTimelinesMergeIntoThatOfOneProcess(t *testing.T) {
	early, late := scattered(500, time.Millisecond), scattered(500, time.Minute)
	whole := logOf(scenarios.Stock, 0, append(early, late...))
	want := timelineOf(whole, 1000)

	for _, parts := range [][][]load.Ended{{early, nil, late}, {late, early}} {
		merged := logOf(scenarios.Stock, 0, nil)
		merged.Elapsed = whole.Elapsed
		for _, part := range parts {
			merged.Merge(throughGob(t, logOf(scenarios.Stock, 0, part).Tally))
		}
		if got := timelineOf(merged, 1000); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
	}
}

func TestIntervalsCoverALongSale(t *testing.T) {
	for length, want := range map[time.Duration]int{time.Second: 0, 9500 * time.Millisecond: 10, 59 * time.Minute: 177} {
		log := logOf(scenarios.Stock, 0, scattered(1000, length))
		timelineOf(log, 1000)
		intervals := log.Timeline.Intervals(log.Elapsed)
		if len(intervals) != want {
			t.Errorf("%v: %d intervals, want %d", length, len(intervals), want)
		}

		var claims int64
		var end float64
		for _, interval := range intervals {
			h, err := hdrhistogram.Decode([]byte(interval.Histogram))
			if err != nil || interval.From != end {
				t.Fatalf("%v: after %v ms comes %+v (%v)", length, end, interval.Span, err)
			}
			claims, end = claims+h.TotalCount(), interval.To
		}
		if want > 0 && (claims != 900 || end != millis(log.Elapsed)) {
			t.Errorf("%v: the intervals have %d claims, and end at %v ms", log.Elapsed, claims, end)
		}
	}
}

func TestProgressHasOnlyCertainViolations(t *testing.T) {
	type counts = map[scenarios.Rule]int64
	for _, c := range []struct {
		scenario      scenarios.Scenario
		users, orders string // a letter for each grant; orders may be empty
		want          counts
	}{
		{scenarios.Combined, "AB", "", counts{}},
		{scenarios.Combined, "ABCA", "", counts{scenarios.Oversells: 2, scenarios.DoubleGrants: 1}},
		{scenarios.Stock, "AAA", "", counts{scenarios.Oversells: 1}},
		{scenarios.PerUser, "ABCC", "", counts{scenarios.DoubleGrants: 1}},
		{scenarios.Combined, "ABA", "xyx", counts{}}, // the third repeats the first one's order
	} {
		var grants []load.Ended
		for i, user := range c.users {
			grant := claimAt(time.Duration(i), 1, scenarios.Granted)
			grant.ID, grant.User = int64(i), string(user)
			if c.orders != "" {
				grant.GrantID = c.orders[i : i+1]
			}
			grants = append(grants, grant)
		}

		merged := logOf(c.scenario, 2, grants[:1])
		merged.Merge(throughGob(t, logOf(c.scenario, 2, grants[1:]).Tally))
		for _, log := range []*Log{logOf(c.scenario, 2, grants), merged} {
			if got := log.Progress().Violations; !maps.Equal(got, c.want) {
				t.Errorf("%s, grants to %s: got %v, want %v", c.scenario, c.users, got, c.want)
			}
		}
	}
}

// BenchmarkTally shows what the timeline adds to each claim.
func BenchmarkTally(b *testing.B) {
	latencies := scattered(4096, 50*time.Millisecond)
	for _, timeline := range []bool{false, true} {
		b.Run(fmt.Sprint("timeline=", timeline), func(b *testing.B) {
			log := logOf(scenarios.Stock, 0, nil)
			if !timeline {
				log.Timeline = nil
			}
			for i := 0; b.Loop(); i++ {
				like := &latencies[i%len(latencies)]
				claim := claimAt(time.Duration(i)*3*time.Microsecond, like.End-like.Start, scenarios.SoldOut)
				log.Time(&claim, nil)
			}
		})
	}
}
