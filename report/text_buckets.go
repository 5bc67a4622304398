package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/dustin/go-humanize"
)

const mostBuckets = 10

// bucket is the claims that took longer than the bucket before it allows, and up to its own bound.
type bucket struct {
	bound  float64 // in nanoseconds
	claims int64
}

// buckets writes the histogram of a report's only result, with a line for each bucket.
func (p *page) buckets(res Result) {
	if !timed(res) {
		return
	}
	const longestBar = 40
	all := bucketsOf(res.Histogram.HDR)
	fullest := slices.MaxFunc(all, func(a, b bucket) int { return int(a.claims - b.claims) }).claims
	width := max(len("claims"), len(humanize.Comma(fullest)))

	p.line("")
	p.line(fmt.Sprintf("%-14s %*s", "latency", width, "claims"))
	for _, b := range all {
		bound := timeLabel(b.bound / 1e6)
		bar := strings.Repeat("■", int((b.claims*longestBar+fullest-1)/fullest)) // even one slow claim gets a mark
		p.line(fmt.Sprintf("  up to %6s %*s %s", bound, width, humanize.Comma(b.claims), bar))
	}
}

// bucketsOf has round bounds that grow by about the same ratio, so that a long tail does not squeeze the rest into one line.
func bucketsOf(h *hdrhistogram.Histogram) (all []bucket) {
	for _, bound := range roundBounds(float64(max(h.Min(), 1)), float64(max(h.Max(), 1))) {
		all = append(all, bucket{bound: bound})
	}
	i := 0
	for _, bar := range h.Distribution() {
		for i < len(all)-1 && float64(bar.From) > all[i].bound {
			i++
		}
		all[i].claims += bar.Count
	}
	return all
}

// roundBounds takes the finest series of round numbers that gets from least to most in few enough steps.
func roundBounds(least, most float64) (bounds []float64) {
	for _, series := range [][]float64{{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8}, {1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}, {1}} {
		bounds = roundValues(least, most, series)
		if bounds[0] < least { // its bucket would be empty
			bounds = bounds[1:]
		}
		if len(bounds) <= mostBuckets {
			break
		}
	}
	return bounds
}
