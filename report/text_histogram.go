package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"seckill/internal/redact"
)

// scale is the logarithmic axis that all of a report's histograms share.
type scale struct {
	low, high int // powers of ten of nanoseconds
	perDecade int // columns
	margin    int // columns before the axis
}

func scaleOf(results []Result) scale {
	s := scale{low: math.MaxInt, margin: len("latency") + 2}
	for _, res := range results {
		if timed(res) {
			s.low = min(s.low, int(math.Log10(float64(max(res.Histogram.HDR.Min(), 1)))))
			s.high = max(s.high, int(math.Log10(float64(max(res.Histogram.HDR.Max(), 1))))+1)
			s.margin = max(s.margin, utf8.RuneCountInString(label(res))+2)
		}
	}
	if s.high > s.low {
		const lastLabel = len("100ms")
		s.perDecade = max((pageWidth-s.margin-lastLabel)/(s.high-s.low), 1)
	}
	return s
}

func timed(res Result) bool { return res.Histogram.HDR != nil && res.Histogram.HDR.TotalCount() > 0 }

func (p *page) histograms(results []Result, s scale) {
	if !slices.ContainsFunc(results, timed) {
		return
	}
	p.line("")
	p.line(fmt.Sprintf("%-*s%s", s.margin, "latency", s.axis()))
	for _, res := range results {
		if timed(res) {
			p.line(fmt.Sprintf("%-*s%s", s.margin, redact.Printable(label(res)), s.bars(res.Histogram)))
		}
	}
}

// axis starts each label in the column of its value.
func (s scale) axis() string {
	var axis strings.Builder
	for power := s.low; power <= s.high; power++ {
		text := time.Duration(math.Pow10(power)).String()
		if power > 9 {
			text = fmt.Sprintf("%.0fs", math.Pow10(power-9))
		}
		fmt.Fprintf(&axis, "%-*.*s", s.perDecade, s.perDecade, text)
	}
	return axis.String()
}

// bins counts the claims in each column.
func (s scale) bins(h Histogram) []int64 {
	counts := make([]int64, (s.high-s.low)*s.perDecade)
	for _, bar := range h.HDR.Distribution() {
		column := int((math.Log10(float64(max(bar.To, 1))) - float64(s.low)) * float64(s.perDecade))
		counts[min(max(column, 0), len(counts)-1)] += bar.Count
	}
	return counts
}

// bars gives even one slow claim a mark, since the tail is what matters.
func (s scale) bars(h Histogram) string {
	counts := s.bins(h)
	heights, tallest := []rune(" ▁▂▃▄▅▆▇█"), slices.Max(counts)
	bars := make([]rune, len(counts))
	for i, count := range counts {
		if bars[i] = heights[(count*8+tallest-1)/tallest]; count == 0 && i%s.perDecade == 0 {
			bars[i] = '·'
		}
	}
	return string(bars) + "·"
}
