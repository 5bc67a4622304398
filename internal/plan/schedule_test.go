package plan

import (
	"math"
	"slices"
	"testing"
	"time"
)

func dueTimes(seed int64, s Schedule) (times []time.Duration) {
	for due := range (Plan{Seed: seed, Claims: int64(s.Claims()), Clicks: 4, Schedule: &s}).Arrivals() {
		times = append(times, due)
	}
	return times
}

func TestEvenArrivals(t *testing.T) {
	const s = time.Second
	for name, tc := range map[string]struct {
		Schedule
		millis []time.Duration
	}{
		"steady":          {Schedule{Stages: []Stage{{s, 4, 4}}}, []time.Duration{250, 500, 750, 1000}},
		"a ramp up":       {Schedule{Stages: []Stage{{2 * s, 0, 4}}}, []time.Duration{1000, 1414, 1732, 2000}},
		"a ramp down":     {Schedule{Stages: []Stage{{2 * s, 4, 0}}}, []time.Duration{268, 586, 1000, 2000}},
		"quiet stages":    {Schedule{Stages: []Stage{{s, 0, 0}, {s, 2, 2}, {s, 0, 0}, {s, 1, 1}, {s, 0, 0}}}, []time.Duration{1500, 2000, 4000}},
		"clicks together": {Schedule{Stages: []Stage{{s, 5, 5}}, Together: true}, []time.Duration{800, 800, 800, 800, 1000}},
	} {
		got := dueTimes(1, tc.Schedule)
		if !slices.EqualFunc(got, tc.millis, func(due, ms time.Duration) bool { return due.Round(time.Millisecond) == ms*time.Millisecond }) {
			t.Errorf("%s: due at %v, want %d ms", name, got, tc.millis)
		}
	}
}

func TestPoissonArrivals(t *testing.T) {
	spike := Schedule{Stages: []Stage{{10 * time.Second, 1000, 1000}, {time.Second, 10_000, 10_000}}, Poisson: true}
	times := dueTimes(1, spike)
	if len(times) != 20_000 || !slices.IsSorted(times) || times[0] < 0 || times[len(times)-1] > spike.Length() {
		t.Fatalf("%d arrivals from %v to %v", len(times), times[0], times[len(times)-1])
	}
	if !slices.Equal(times, dueTimes(1, spike)) || slices.Equal(times, dueTimes(2, spike)) {
		t.Error("the seed does not decide the times")
	}
	calm, _ := slices.BinarySearch(times, 10*time.Second)
	var long float64
	for i := 1; i < calm; i++ {
		if times[i]-times[i-1] > time.Millisecond {
			long++
		}
	}
	// Of exponential gaps, 1/e are longer than their mean.
	if calm < 9700 || calm > 10_300 || math.Abs(long/float64(calm)-1/math.E) > 0.02 {
		t.Errorf("%d arrivals before the spike, %.0f of them after a long gap", calm, long)
	}
}
