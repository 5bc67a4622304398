package report

import (
	"fmt"
	"math"
	"strings"
)

// The plot's edges within a chart's view box of 520 by 220.
const (
	plotLeft, plotRight = 56, 496
	plotTop, plotBottom = 12, 194
)

// chart is lines between two axes, placed and ready to draw.
type chart struct {
	Title string
	X, Y  []tick
	Lines []series
	Dots  []dot
	Limit *tick // a dashed level
}

type tick struct {
	At    float64
	Label string
}

type series struct {
	Name   string
	Colour int
	Points string
}

// dot marks a point that was measured.
type dot struct {
	X, Y   float64
	Colour int
	Name   string
}

// axis maps values to the view box.
type axis struct {
	low, high float64
	from, to  float64
}

func across(low, high float64) axis { return axis{low, high, plotLeft, plotRight} }
func upward(low, high float64) axis { return axis{low, high, plotBottom, plotTop} }

func (a axis) at(value float64) float64 {
	if a.high <= a.low {
		return a.from
	}
	return math.Round(10*(a.from+(a.to-a.from)*(value-a.low)/(a.high-a.low))) / 10
}

func (a axis) ticks(step float64, label func(float64) string) (ticks []tick) {
	for i := 0.0; i <= 20 && a.low+i*step <= a.high; i++ {
		ticks = append(ticks, tick{a.at(a.low + i*step), label(a.low + i*step)})
	}
	return ticks
}

// roundStep is the 1, 2 or 5 times a power of ten that cuts a span into at most five.
func roundStep(span float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(span/5)))
	for _, times := range []float64{1, 2, 5} {
		if span <= 5*times*power {
			return times * power
		}
	}
	return 10 * power
}

// path collects a line's points.
type path struct {
	x, y   axis
	points strings.Builder
}

func (p *path) add(x, y float64) { fmt.Fprintf(&p.points, "%g,%g ", p.x.at(x), p.y.at(y)) }

// timeLabel is exact where millis would round two ticks to the same text.
func timeLabel(ms float64) string {
	switch {
	case ms == 0:
		return "0"
	case ms < 0.000999:
		return fmt.Sprintf("%.4gns", ms*1e6)
	case ms < 0.999:
		return fmt.Sprintf("%.4gµs", ms*1000)
	case ms < 999:
		return fmt.Sprintf("%.4gms", ms)
	}
	return fmt.Sprintf("%.6gs", ms/1000)
}
