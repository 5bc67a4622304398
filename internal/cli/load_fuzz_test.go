package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"seckill/internal/spec"
	"seckill/internal/traffic/load"
	"seckill/internal/traffic/plan"
	"seckill/scenarios"
)

// Stages that are accepted are within the limits, mean the same when written out
// again, and give arrivals in order and on time.
func FuzzStages(f *testing.F) {
	for _, seed := range []string{
		"5s:0-2000,1s:20000", " 1M : 0.5/s ,", "1s:0,1s:9-0,1s:0", "1s:20.000", "0s:1", "1s:1-2-3", "1ns:10000000", "",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		stages, err := parseStages(strings.Split(text, ","))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "--stages has") {
				t.Fatalf("the error names no flag: %v", err)
			}
			return
		}
		var written []string
		for _, s := range stages {
			if s.Length <= 0 || s.Length > load.Longest || min(s.From, s.To) < 0 || max(s.From, s.To) > mostRate {
				t.Fatalf("%+v is out of range", s)
			}
			written = append(written, fmt.Sprintf("%v:%.2f-%.2f", s.Length, s.From, s.To))
		}
		again, err := parseStages(written)
		if err != nil || !slices.Equal(again, stages) {
			t.Fatalf("%v became %v, %v", stages, again, err)
		}
		checkArrivals(t, &spec.Schedule{Stages: stages})
	})
}

func checkArrivals(t *testing.T, schedule *spec.Schedule) {
	t.Helper()
	var last time.Duration
	p := plan.Plan{Claims: min(int64(schedule.Claims()), 50), Clicks: 1, Schedule: schedule}
	for wave := range p.Waves(nil) {
		for due := range wave.Arrivals() {
			if due < last || due > schedule.Length() {
				t.Fatalf("a claim is due at %v, after one at %v, in a load of %v", due, last, schedule.Length())
			}
			last = due
		}
	}
}

// Faults that are accepted are in range, once each and in order. A report spells
// them with String, which must mean the same.
func FuzzFaults(f *testing.F) {
	for _, seed := range []string{
		"lost-reply:0.05", "restart;Crash: 5 %", "pause:2S:0.01,crash:1", "pause:50ms", "crash:0,05", "crash:NaN",
		"crash:1e-320%", "restart,restart", "pause:1µs:100%", ",",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		specs, err := parseFaults([]string{text})
		if err != nil {
			if !strings.Contains(err.Error(), "--fault") {
				t.Fatalf("the error names no flag: %v", err)
			}
			return
		}
		var written []string
		place := -1
		for _, s := range specs {
			inRange := s.Share > 0 && s.Share <= 1 && s.Length <= time.Hour && (s.Length > 0) == (s.Kind == scenarios.Pause)
			if !inRange || slices.Index(injected, s.Kind) <= place {
				t.Fatalf("%#v is out of range or order in %v", s, specs)
			}
			place = slices.Index(injected, s.Kind)
			written = append(written, s.String())
		}
		again, err := parseFaults(written)
		if err != nil || len(specs) == 0 || !slices.Equal(again, specs) {
			t.Fatalf("%v became %v, %v", specs, again, err)
		}
	})
}
