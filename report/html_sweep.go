package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// sweepFigure is one plot against concurrency. All are logarithmic, since a lock
// and a counter differ a thousandfold, and so do a race's first case and its last.
type sweepFigure struct {
	title string
	power func(Result) (float64, bool) // of ten; false where there is no figure
	tick  func(power float64) string
	words func(Result) string
}

func countLabel(power float64) string {
	if power < 0 {
		return fmt.Sprint(math.Pow(10, power))
	}
	return humanize.SIWithDigits(math.Round(math.Pow(10, power)), 0, "")
}

var sweepFigures = []sweepFigure{
	{
		title: "Claims per second", tick: countLabel,
		power: func(res Result) (float64, bool) { return math.Log10(res.ClaimsPerSecond), res.ClaimsPerSecond > 0 },
		words: func(res Result) string { return humanize.Commaf(math.Round(res.ClaimsPerSecond)) },
	},
	{
		title: "p99 latency", tick: decadeLabel,
		power: func(res Result) (float64, bool) {
			if res.Latency == nil {
				return 0, false
			}
			return math.Log10(max(res.Latency.P99*1e6, 1)), true
		},
		words: func(res Result) string { return millis(res.Latency.P99) },
	},
	{
		title: "Violations of all rules", // none is drawn one step below 1
		power: func(res Result) (float64, bool) {
			return max(math.Log10(float64(allViolations(res))), -1), res.Claims > 0
		},
		tick: func(power float64) string {
			if power < 0 {
				return "0"
			}
			return countLabel(power)
		},
		words: func(res Result) string { return humanize.Comma(allViolations(res)) },
	},
}

func (f sweepFigure) chart(section []Result) chart {
	var levels []int
	low, high := math.Inf(1), math.Inf(-1)
	for _, res := range section {
		levels = append(levels, res.Sweep)
		if power, ok := f.power(res); ok {
			low, high = min(low, math.Floor(power)), max(high, math.Floor(power)+1)
		}
	}
	slices.Sort(levels)
	levels = slices.Compact(levels)
	place := func(c int) float64 { return math.Log10(float64(c)) }
	x, y := across(place(levels[0]), place(levels[len(levels)-1])), upward(low, high)

	c := chart{Title: f.title + " against concurrency", Y: y.ticks(1, f.tick)}
	for _, level := range levels {
		const room = 36 // for one label
		if at := x.at(place(level)); len(c.X) == 0 || at-c.X[len(c.X)-1].At >= room {
			c.X = append(c.X, tick{at, humanize.Comma(int64(level))})
		}
	}
	for i, part := range byStrategy(section) {
		p := path{x: x, y: y}
		for _, res := range part {
			if power, ok := f.power(res); ok {
				p.add(place(res.Sweep), power)
				c.Dots = append(c.Dots, dot{x.at(place(res.Sweep)), y.at(power), colourOf(i), label(res) + ": " + f.words(res)})
			}
		}
		c.Lines = append(c.Lines, series{strategyLabel(part[0]), colourOf(i), p.points.String()})
	}
	return c
}
