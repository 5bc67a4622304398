package metrics

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

func TestASlotsPercentilesAreWithinOnePercent(t *testing.T) {
	s := newSlot()
	for ms := range time.Duration(1000) {
		s.add(scenarios.Granted, (ms+1)*time.Millisecond)
	}
	s.add(scenarios.Failed, time.Hour)

	l := s.latency()
	for want, got := range map[float64]float64{500: l.P50, 900: l.P90, 990: l.P99, 999: l.P999, 1000: l.Max} {
		if math.Abs(got-want) > want/100 {
			t.Errorf("got %v ms, want %v", got, want)
		}
	}
}

func TestErrorsAreGroupedByCauseAndBounded(t *testing.T) {
	meter, failed := NewMeter(), scenarios.Record{Outcome: scenarios.Failed}
	for port := range 500 {
		meter.Add(&load.Ended{Record: failed}, fmt.Errorf("read 127.0.0.1:%d:\x1b[2J reset", port))
	}
	for letter := 'a'; letter <= 'z'; letter++ {
		meter.Add(&load.Ended{Record: failed}, errors.New(string(letter)))
	}
	groups := meter.Errors()
	want := fmt.Sprint([]report.ErrorGroup{
		{Outcome: scenarios.Failed, Cause: "read 127.0.0.1:0: [2J reset", Count: 500},
		{Outcome: scenarios.Failed, Cause: otherCauses, Count: 7},
	})
	if len(groups) != mostCauses+1 || fmt.Sprint([]report.ErrorGroup{groups[0].ErrorGroup, groups[1].ErrorGroup}) != want || meter.Decided.HDR.TotalCount() != 0 {
		t.Errorf("groups are %v", groups)
	}
}
