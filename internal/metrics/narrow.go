package metrics

import (
	"github.com/HdrHistogram/hdrhistogram-go"

	"seckill/report"
)

// Narrow returns the same counts in the same buckets, without the empty buckets
// below the fastest claim and above the slowest.
func Narrow(wide report.Histogram) report.Histogram {
	// With three significant digits, a bucket is at least this fraction of its value wide.
	const finest = 2048
	unit := max(wide.HDR.Min()/finest, 1)
	h := hdrhistogram.New(unit, max(wide.HDR.Max(), 2*unit), int(wide.HDR.SignificantFigures()))
	h.Merge(wide.HDR)
	return report.Histogram{HDR: h}
}
