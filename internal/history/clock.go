package history

import (
	"slices"
	"time"

	"seckill/scenarios"
)

// clock works out from a history's claims what a burst would have timed.
type clock struct {
	countPeak bool // costs two times for each claim

	claims       int64
	first, last  time.Duration
	starts, ends []time.Duration
}

// add takes one claim.
func (c *clock) add(r scenarios.Record) {
	c.claims++
	if c.claims == 1 || r.Start < c.first {
		c.first = r.Start
	}
	c.last = max(c.last, r.End)
	if c.countPeak {
		c.starts, c.ends = append(c.starts, r.Start), append(c.ends, r.End)
	}
}

// peak is the most claims in flight at one time, or 0 without countPeak.
func (c *clock) peak() (peak int) {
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
