package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// sweepFigure is one plot against concurrency. All are logarithmic, since a lock
// and a counter differ a thousandfold, and so do a race's first case and its last.
type sweepFigure struct {
	title, unit, empty string
	value              func(Result) (float64, bool) // false where there is no figure
	tick               func(float64) string
	words              func(Result) string
}

// noViolations is where a logarithmic axis has its zero.
const noViolations = 0.1

var sweepFigures = []sweepFigure{
	{
		title: "Claims per second", unit: "claims per second", tick: countLabel,
		empty: "No claim was granted or refused, so there is no rate to draw.",
		value: func(res Result) (float64, bool) { return res.ClaimsPerSecond, res.ClaimsPerSecond > 0 },
		words: func(res Result) string { return humanize.Commaf(math.Round(res.ClaimsPerSecond)) },
	},
	{
		title: "p99 latency", unit: "latency", tick: timeLabel, empty: noLatencies,
		value: func(res Result) (float64, bool) {
			if res.Latency == nil {
				return 0, false
			}
			return res.Latency.P99, true
		},
		words: func(res Result) string { return millis(res.Latency.P99) },
	},
	{
		title: "Violations of all rules", unit: "violations",
		empty: "No claim was granted or refused, so no rule was put to the test.",
		value: func(res Result) (float64, bool) {
			n := float64(allViolations(res))
			return max(n, noViolations), n > 0 || res.Latency != nil
		},
		tick: func(n float64) string {
			switch {
			case n <= noViolations:
				return "0"
			case n < 1:
				return ""
			}
			return countLabel(n)
		},
		words: func(res Result) string { return humanize.Comma(allViolations(res)) },
	},
}

// sweepLine is one strategy's results, by concurrency.
type sweepLine struct {
	points []Result
	pen    pen
}

// sweepCharts draws each figure. Where one takes several charts, they are on one scale.
func sweepCharts(strategies [][]Result) (charts []chart) {
	var lines []sweepLine
	for i, points := range strategies {
		lines = append(lines, sweepLine{points, penOf(i)})
	}
	for _, figure := range sweepFigures {
		charts = append(charts, figure.charts(lines, slices.Concat(strategies...))...)
	}
	return charts
}

func (f sweepFigure) charts(lines []sweepLine, section []Result) (charts []chart) {
	title := f.title + " against concurrency"
	var values []float64
	for _, res := range section {
		if value, ok := f.value(res); ok {
			values = append(values, value)
		}
	}
	if values == nil {
		return []chart{{Title: title, Empty: f.empty}}
	}

	x, xTicks := concurrencyAxis(section)
	y, yTicks := upward(slices.Min(values), slices.Max(values)).inRatios(f.tick)
	for _, group := range evenGroups(lines) {
		c := chart{Title: title, XTitle: "claims in flight", YTitle: f.unit, X: xTicks, Y: yTicks, Bottom: plotBottom}
		heights := f.heights(group, y)
		for _, line := range group {
			p := path{x: x, y: pixels}
			for _, res := range line.points {
				height, ok := heights[res.Subject]
				if !ok {
					p.lift()
					continue
				}
				p.add(float64(res.Sweep), height)
				c.Dots = append(c.Dots, dot{
					X: x.at(float64(res.Sweep)), Y: pixels.at(height),
					Colour: line.pen.Colour, Name: label(res) + ": " + f.words(res),
				})
			}
			c.add(strategyLabel(line.points[0]), line.pen, p.String())
		}
		charts = append(charts, c)
	}
	return charts
}

// pixels is the axis of heights that have been placed already.
var pixels = axis{high: 2 * plotBottom, to: 2 * plotBottom}

// heights places each point that has a figure. Points that would hide one another are set
// side by side around their place, in the order of their lines.
func (f sweepFigure) heights(lines []sweepLine, y axis) map[Subject]float64 {
	const apart = 3.0
	heights := map[Subject]float64{}
	var points []Subject
	for _, line := range lines {
		for _, res := range line.points {
			if value, ok := f.value(res); ok {
				heights[res.Subject] = y.at(value)
				points = append(points, res.Subject)
			}
		}
	}

	for _, column := range groupBy(points, func(s Subject) int { return s.Sweep }) {
		slices.SortStableFunc(column, func(a, b Subject) int { return cmp.Compare(heights[a], heights[b]) })
		for len(column) > 0 {
			together := 1
			for together < len(column) && heights[column[together]]-heights[column[together-1]] < apart {
				together++
			}
			middle := (heights[column[0]] + heights[column[together-1]]) / 2
			for i, s := range column[:together] {
				heights[s] = middle + apart*(float64(i)-float64(together-1)/2)
			}
			column = column[together:]
		}
	}
	return heights
}

// concurrencyAxis has a tick for each concurrency, and labels as many as fit a phone.
func concurrencyAxis(section []Result) (x axis, ticks []tick) {
	var levels []float64
	for _, res := range section {
		levels = append(levels, float64(res.Sweep))
	}
	slices.Sort(levels)
	x = across(levels[0], levels[len(levels)-1])
	x.logarithmic = true
	const character = 2.5 // its width, in percent of a phone's plot
	free := math.Inf(-1)
	for _, level := range slices.Compact(levels) {
		t := tick{x.at(level), countLabel(level)}
		half := character * float64(len(t.Label)) / 2
		if t.At-half < free {
			t.Label = ""
		} else {
			free = t.At + half + character/2
		}
		ticks = append(ticks, t)
	}
	return x, ticks
}
