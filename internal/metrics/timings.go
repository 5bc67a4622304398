package metrics

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"seckill/report"
)

const (
	leastRounds  = 5
	leastSeconds = 1.0

	// floorMillis is the least slowdown that counts. Below it, a scheduler's
	// whims are a large share of any latency.
	floorMillis = 0.25
)

// timing is a figure of one round, in milliseconds so that more is worse.
type timing struct {
	name   string
	millis func(report.Round) float64
	show   func(millis float64) string
}

// timingsAt leaves out p50. Pipelined latencies have two humps, and the median
// jumps from one to the other between runs of the same build.
func timingsAt(clients int) []timing {
	// A rate becomes the time that one client takes for a claim, and back.
	invert := func(x float64) float64 { return 1000 * float64(max(clients, 1)) / x }
	return []timing{
		{"p99", func(r report.Round) float64 { return r.Latency.P99 }, showMillis},
		{"claims per second", func(r report.Round) float64 { return invert(r.ClaimsPerSecond) }, func(ms float64) string { return showRate(invert(ms)) }},
	}
}

func (b Baseline) timings(old, now report.Result) report.Gate {
	before, after := longRounds(old), longRounds(now)
	if len(before) < leastRounds || len(after) < leastRounds {
		return uncompared(now, "timings", fmt.Sprintf(
			"that takes %d rounds of a second or more; the baseline has %d and the new run %d; raise --rounds, or make each longer", leastRounds, len(before), len(after)))
	}
	var slower, others []string
	for _, t := range timingsAt(now.Concurrency) {
		was, oldSpread := middle(before, t)
		is, newSpread := middle(after, t)
		change := fmt.Sprintf("%s went from %s to %s", t.name, t.show(was), t.show(is))
		switch worse := is - was; {
		case worse <= max(b.Tolerance*was, floorMillis):
			others = append(others, change)
		case worse <= max(oldSpread, newSpread):
			others = append(others, change+", which is within the spread between rounds")
		default:
			slower = append(slower, change)
		}
	}
	if slower != nil {
		return against(now, "timings", report.Fail, "is slower than in the baseline",
			fmt.Sprintf("%s; the tolerance is %.0f%%", strings.Join(slower, ", "), math.Round(100*b.Tolerance)))
	}
	return against(now, "timings", report.Pass, "", strings.Join(others, "; "))
}

func longRounds(res report.Result) []report.Round {
	return slices.DeleteFunc(slices.Clone(res.Rounds), func(r report.Round) bool {
		return r.Seconds < leastSeconds || r.Latency == nil || r.ClaimsPerSecond <= 0
	})
}

// middle returns the rounds' median, and their range without the best and the
// worst fifth, so that one disturbed round hides nothing.
func middle(rounds []report.Round, t timing) (median, spread float64) {
	values := make([]float64, len(rounds))
	for i, r := range rounds {
		values[i] = t.millis(r)
	}
	slices.Sort(values)
	n := len(values)
	return (values[(n-1)/2] + values[n/2]) / 2, values[n-1-n/5] - values[n/5]
}
