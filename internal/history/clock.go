package history

import (
	"slices"
	"time"

	"seckill/scenarios"
)

// Clock works out from a history's claims what a burst would have timed.
type Clock struct {
	FromZero  bool // the times count from the sale's start, not from some other day
	CountPeak bool // costs two times for each claim

	claims       int64
	first, last  time.Duration
	starts, ends []time.Duration
}

// Add takes one claim.
func (c *Clock) Add(r scenarios.Record) {
	if c.claims++; !c.FromZero && (c.claims == 1 || r.Start < c.first) {
		c.first = r.Start
	}
	c.last = max(c.last, r.End)
	if c.CountPeak {
		c.starts, c.ends = append(c.starts, r.Start), append(c.ends, r.End)
	}
}

// Origin is when the sale began.
func (c *Clock) Origin() time.Duration { return c.first }

// Elapsed is from then to the end of the last claim.
func (c *Clock) Elapsed() time.Duration { return c.last - c.first }

// Peak is the most claims in flight at one time, or 0 without CountPeak.
func (c *Clock) Peak() (peak int) {
	slices.Sort(c.starts)
	slices.Sort(c.ends)
	ended := 0
	for i, start := range c.starts {
		for ended < i && c.ends[ended] <= start {
			ended++
		}
		peak = max(peak, i+1-ended)
	}
	return peak
}
