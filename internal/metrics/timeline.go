package metrics

import (
	"time"

	"seckill/internal/traffic/load"
	"seckill/report"
)

const (
	fewestSlots = 20
	mostSlots   = 250
)

// Timeline counts and times a sale's claims by when they arrived. Its slots widen as the
// sale goes on, so its size is bounded. Its fields are exported for gob.
type Timeline struct {
	End time.Duration // of the last claim, from the start of the load
	// Width is 1, 2, 10, 20, 100... nanoseconds. Each divides the next, so any two timelines can be merged.
	Width       time.Duration
	First, Last int64 // of the slots
	Slots       map[int64]*slot

	recent   *slot // spares most claims the map
	recentAt int64
}

// NewTimeline returns one of no claims.
func NewTimeline() *Timeline { return &Timeline{Width: 1, Slots: map[int64]*slot{}} }

// Add takes one claim. In a closed load, a claim arrives when it is sent.
func (t *Timeline) Add(claim *load.Ended) {
	t.slotAt(claim.Start-claim.Wait-claim.Origin).add(claim.Outcome, latencyOf(claim))
	t.End = max(t.End, claim.End-claim.Origin)
}

func (t *Timeline) slotAt(at time.Duration) *slot {
	index := t.cover(at)
	if t.recent != nil && t.recentAt == index {
		return t.recent
	}
	if t.Slots[index] == nil {
		t.Slots[index] = newSlot()
	}
	t.recent, t.recentAt = t.Slots[index], index
	return t.recent
}

// cover stretches the timeline to a time, and returns the index of its slot.
func (t *Timeline) cover(at time.Duration) int64 {
	for {
		index := floorDiv(int64(at), int64(t.Width))
		first, last := min(t.First, index), max(t.Last, index)
		if uint64(last-first) < mostSlots {
			t.First, t.Last = first, last
			return index
		}
		t.widen()
	}
}

func (t *Timeline) widen() {
	leading := t.Width
	for leading >= 10 {
		leading /= 10
	}
	times := int64(2)
	if leading == 2 {
		times = 5
	}

	wider := map[int64]*slot{}
	for index, s := range t.Slots {
		into := floorDiv(index, times)
		if wider[into] == nil {
			wider[into] = s
		} else {
			wider[into].merge(s)
		}
	}
	t.Slots, t.recent = wider, nil
	t.Width *= time.Duration(times)
	t.First, t.Last = floorDiv(t.First, times), floorDiv(t.Last, times)
}

func floorDiv(a, b int64) int64 {
	if a < 0 {
		return (a+1)/b - 1
	}
	return a / b
}

// Merge takes other claims of the same sale.
func (t *Timeline) Merge(other *Timeline) {
	t.End = max(t.End, other.End)
	for t.Width < other.Width {
		t.widen()
	}
	for index, s := range other.Slots {
		t.slotAt(time.Duration(index) * other.Width).merge(s)
	}
}

// grouped joins each run of that many slots, from the first to the last.
func (t *Timeline) grouped(each int64) (slots []*slot) {
	for index := t.First; index <= t.Last; index++ {
		if (index-t.First)%each == 0 {
			slots = append(slots, newSlot())
		}
		if s := t.Slots[index]; s != nil {
			slots[len(slots)-1].merge(s)
		}
	}
	return slots
}

// Report returns the slots from the sale's start to its end.
func (t *Timeline) Report(sale report.Settings, claims int64) (slots []report.Slot) {
	t.cover(t.End)
	t.Last = max(t.Last, t.First+fewestSlots-1)

	each := slotsToJoin(t.Last-t.First+1, slotsWanted(sale, claims))
	for i, s := range t.grouped(each) {
		start := time.Duration(int64(i)*each) * t.Width
		slots = append(slots, report.Slot{Millis: millis(start), Outcomes: s.outcomes(), Latency: s.latency()})
	}
	return slots
}

// slotsWanted is the most that are worth reporting.
func slotsWanted(sale report.Settings, claims int64) int64 {
	const manyRounds, enough = 10, 50
	if sale.PlannedRounds > manyRounds { // their slots would make most of the report
		return enough
	}
	claimsInEach := int64(10)
	if sale.Schedule == nil { // a closed load's clients move in waves, and a narrower slot shows only those
		claimsInEach = max(claimsInEach, int64(sale.Concurrency))
	}
	return max(claims/claimsInEach, enough)
}

// slotsToJoin is 1, 2 or 5, so that slots still begin at round times.
func slotsToJoin(have, wanted int64) int64 {
	switch {
	case have <= wanted:
		return 1
	case have <= 2*wanted:
		return 2
	}
	return 5
}

// Intervals cuts a long sale into seconds, or into its slots if those are longer. It follows Report.
func (t *Timeline) Intervals(elapsed time.Duration) (intervals []report.Interval) {
	if elapsed < 2*time.Second {
		return nil
	}
	length := max(time.Second, t.Width)
	for i, s := range t.grouped(int64(length / t.Width)) {
		from := time.Duration(i) * length
		to := max(min(from+length, elapsed), from)
		encoded, _ := s.histogram().MarshalText() // it writes to memory
		intervals = append(intervals, report.Interval{Span: SpanOf(from, to), Histogram: string(encoded)})
	}
	return intervals
}

// SpanOf is a time as a report gives it.
func SpanOf(from, to time.Duration) report.Span {
	return report.Span{From: millis(from), To: millis(to)}
}

func millis(d time.Duration) float64 { return float64(d) / 1e6 }
