package metrics

import (
	"maps"
	"math"
	"slices"
	"time"

	"seckill/internal/check"
	"seckill/internal/percentile"
	"seckill/report"
	"seckill/scenarios"
)

// slot is the claims of one stretch of a timeline. It keeps only the buckets that they
// fall in: hundreds of whole histograms would take longer to make than a sale takes to hold.
type slot struct {
	Outcomes check.Outcomes
	Buckets  map[bucket]int64
	Max      time.Duration
}

// bucket is the latencies that share an exponent and seven more bits, and so are within 1% of each other.
type bucket uint32

const droppedBits = 52 - 7 // of a float's fraction

func bucketOf(latency time.Duration) bucket {
	return bucket(math.Float64bits(float64(latency)) >> droppedBits)
}

func (b bucket) highest() time.Duration {
	next := math.Float64frombits(uint64(b+1) << droppedBits)
	return time.Duration(math.Ceil(next)) - 1
}

func newSlot() *slot { return &slot{Buckets: map[bucket]int64{}} }

func (s *slot) add(outcome scenarios.Outcome, latency time.Duration) {
	s.Outcomes[outcome]++
	if timed(outcome) {
		s.Buckets[bucketOf(latency)]++
		s.Max = max(s.Max, latency)
	}
}

func (s *slot) merge(other *slot) {
	for outcome, n := range other.Outcomes {
		s.Outcomes[outcome] += n
	}
	for b, n := range other.Buckets {
		s.Buckets[b] += n
	}
	s.Max = max(s.Max, other.Max)
}

func (s *slot) outcomes() map[scenarios.Outcome]int64 {
	counts := map[scenarios.Outcome]int64{}
	for _, outcome := range scenarios.Outcomes() {
		if n := s.Outcomes[outcome]; n > 0 {
			counts[outcome] = n
		}
	}
	return counts
}

// latency is nil if no claim was timed.
func (s *slot) latency() *report.Latency {
	if len(s.Buckets) == 0 {
		return nil
	}
	buckets := slices.Sorted(maps.Keys(s.Buckets))
	ranks := make([]int64, len(buckets)) // of the last claim in each
	var claims int64
	for i, b := range buckets {
		claims += s.Buckets[b]
		ranks[i] = claims
	}

	at := func(percent float64) float64 {
		i, _ := slices.BinarySearch(ranks, percentile.Rank(percent, claims))
		return millis(min(buckets[i].highest(), s.Max))
	}
	return &report.Latency{P50: at(50), P90: at(90), P99: at(99), P999: at(99.9), Max: millis(s.Max)}
}

func (s *slot) histogram() report.Histogram {
	h := newHistogram()
	for b, n := range s.Buckets {
		_ = h.HDR.RecordValues(int64(min(b.highest(), s.Max)), n) // a latency is within its range
	}
	return h
}
