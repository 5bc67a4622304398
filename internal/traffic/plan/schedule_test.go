package plan

import (
	"math"
	"slices"
	"testing"
	"time"

	"seckill/internal/spec"
	"seckill/scenarios"
)

func dueTimes(seed int64, rules scenarios.Scenario, s spec.Schedule) (times []time.Duration) {
	for _, a := range arrivalsOf(Plan{Rules: spec.Rules{Scenario: rules}, Seed: seed, Claims: int64(s.Claims()), Clicks: 4, Schedule: &s, OneWave: true}) {
		times = append(times, a.due)
	}
	return times
}

func TestEvenArrivals(t *testing.T) {
	const s = time.Second
	for name, tc := range map[string]struct {
		spec.Schedule
		millis []time.Duration
	}{
		"steady":       {spec.Schedule{Stages: []spec.Stage{{Length: s, From: 4, To: 4}}}, []time.Duration{250, 500, 750, 1000}},
		"a ramp up":    {spec.Schedule{Stages: []spec.Stage{{Length: 2 * s, From: 0, To: 4}}}, []time.Duration{1000, 1414, 1732, 2000}},
		"a ramp down":  {spec.Schedule{Stages: []spec.Stage{{Length: 2 * s, From: 4, To: 0}}}, []time.Duration{268, 586, 1000, 2000}},
		"quiet stages": {spec.Schedule{Stages: []spec.Stage{{Length: s, From: 0, To: 0}, {Length: s, From: 2, To: 2}, {Length: s, From: 0, To: 0}, {Length: s, From: 1, To: 1}, {Length: s, From: 0, To: 0}}}, []time.Duration{1500, 2000, 4000}},
	} {
		got := dueTimes(1, "", tc.Schedule)
		if !slices.EqualFunc(got, tc.millis, func(due, ms time.Duration) bool { return due.Round(time.Millisecond) == ms*time.Millisecond }) {
			t.Errorf("%s: due at %v, want %d ms", name, got, tc.millis)
		}
	}
}

func TestPoissonArrivals(t *testing.T) {
	spike := spec.Schedule{Stages: []spec.Stage{{Length: 10 * time.Second, From: 1000, To: 1000}, {Length: time.Second, From: 10_000, To: 10_000}}, Poisson: true}
	times := dueTimes(1, "", spike)
	if len(times) != 20_000 || !slices.IsSorted(times) || times[0] < 0 || times[len(times)-1] > spike.Length() {
		t.Fatalf("%d arrivals from %v to %v", len(times), times[0], times[len(times)-1])
	}
	if !slices.Equal(times, dueTimes(1, "", spike)) || slices.Equal(times, dueTimes(2, "", spike)) {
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

func TestAUsersClicksArriveTogether(t *testing.T) {
	got := dueTimes(1, scenarios.PerUser, spec.Schedule{Stages: []spec.Stage{{Length: time.Second, From: 5, To: 5}}})
	if want := append(slices.Repeat([]time.Duration{800 * time.Millisecond}, 4), time.Second); !slices.Equal(got, want) {
		t.Errorf("due at %v, want %v", got, want)
	}
}
