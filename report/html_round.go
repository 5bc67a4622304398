package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/scenarios"
)

var (
	errorOutcomes     = []scenarios.Outcome{scenarios.Failed, scenarios.Unknown}
	undecidedOutcomes = []scenarios.Outcome{scenarios.Shed, scenarios.Failed, scenarios.Unknown}

	// stackedOutcomes has the decided ones lowest, since a threshold on the rate counts only those.
	stackedOutcomes = slices.Concat([]scenarios.Outcome{
		scenarios.Granted, scenarios.AlreadyClaimed, scenarios.SoldOut, scenarios.Refused, scenarios.Queued,
	}, undecidedOutcomes)
)

func countOf(counts map[scenarios.Outcome]int64, outcomes []scenarios.Outcome) (n int64) {
	for _, outcome := range outcomes {
		n += counts[outcome]
	}
	return n
}

// roundView draws one round, in charts that share a time axis.
type roundView struct {
	res   Result
	round Round
	gates []Gate
	slots []placedSlot // none in a report of an earlier release
	x     axis
}

type placedSlot struct {
	Slot
	Span
}

func (s placedSlot) claims() int64 { return countOf(s.Outcomes, stackedOutcomes) }

func (s placedSlot) rate(outcomes []scenarios.Outcome) float64 {
	return float64(countOf(s.Outcomes, outcomes)) * 1000 / (s.To - s.From)
}

func (s placedSlot) share(outcomes []scenarios.Outcome) float64 {
	return float64(countOf(s.Outcomes, outcomes)) / float64(max(s.claims(), 1))
}

func roundViewOf(res Result, round Round, gates []Gate) roundView {
	const shortest = 1e-6
	v := roundView{res: res, round: round, gates: gates}
	end := max(round.Seconds*1000, shortest)
	width := end
	if len(round.Timeline) > 1 {
		width = max(round.Timeline[1].Millis-round.Timeline[0].Millis, shortest)
	}
	for _, slot := range round.Timeline {
		v.slots = append(v.slots, placedSlot{slot, Span{slot.Millis, slot.Millis + width}})
	}

	if n := len(v.slots); n > 0 && v.slots[n-1].claims() > 0 {
		end = max(end, v.slots[n-1].To)
	}
	v.x = across(0, end)
	return v
}

func (v roundView) charts(tooltips bool) (charts []chart) {
	if len(v.slots) > 0 {
		charts = append(charts, v.latencyChart(), v.rateChart())
		if countOf(v.round.Outcomes, undecidedOutcomes) > 0 || len(limitsOn(v.gates, ErrorsFigure, ShedFigure)) > 0 {
			charts = append(charts, v.errorsChart())
		}
	}
	for i := range charts {
		charts[i].XTitle = "when the claim arrived"
		if tooltips {
			charts[i].Tooltips = v.tooltips()
		}
	}
	charts = append(charts, v.grantsChart())
	for i := range charts {
		v.mark(&charts[i])
	}
	return charts
}

// mark adds what all the charts have: the time axis, the sell-out and the restart.
func (v roundView) mark(c *chart) {
	c.X = v.x.ticks(roundStep(v.x.high), timeLabel)
	if ms, ok := v.sellOut(); ok {
		c.Events = append(c.Events, noteAt(v.x.at(ms), plotTop-5, "sold out"))
	}
	if down := v.round.Restart; down != nil {
		c.Bands = append(c.Bands, bandOf(v.x, *down, "restart, "+spanWords(*down), violetInk))
		c.Notes = append(c.Notes, noteAt(v.x.at((down.From+down.To)/2), plotTop+12, "restart"))
	}
}

// sellOut is when the grants first came to the stock. Several items have no such
// moment: the curve adds them up, and one that oversells makes up for another's stock.
func (v roundView) sellOut() (ms float64, ok bool) {
	if v.res.Stock == nil || len(v.res.Items) > 1 {
		return 0, false
	}
	i := slices.IndexFunc(v.round.Grants.Granted, func(n int64) bool { return n >= *v.res.Stock })
	if i < 0 || i >= len(v.round.Grants.Millis) {
		return 0, false
	}
	return v.round.Grants.Millis[i], true
}

func (v roundView) latencyChart() chart {
	var steps []latencyStep
	for _, s := range v.slots {
		steps = append(steps, latencyStep{s.From, s.To, s.Latency})
	}
	c := steppedLatencyChart(v.x, steps, v.gates)
	c.Title = "Latency over time"
	for _, excess := range v.excesses() {
		for _, s := range excess.spans {
			c.Bands = append(c.Bands, bandOf(v.x, s, excess.words+" "+spanWords(s), redInk))
		}
	}
	if len(c.Bands) > 0 {
		c.Legend = append(c.Legend, legendEntry{"over a threshold", pen{Colour: redInk + "40", Fills: true}})
	}
	return c
}

// rateChart stacks the outcomes, under the rate that was planned.
func (v roundView) rateChart() chart {
	limits := limitsOn(v.gates, RateFigure)
	highest := max(highestLimit(limits), 1)
	for _, s := range v.slots {
		highest = max(highest, s.rate(stackedOutcomes))
	}
	var stages []Stage
	if v.res.Schedule != nil {
		stages = v.res.Schedule.Stages
	}
	for _, stage := range stages {
		highest = max(highest, stage.From, stage.To)
	}

	y := upward(0, highest*1.15)
	c := chart{
		Title: "Rate over time", YTitle: "claims per second", Bottom: plotBottom, Y: y.ticks(roundStep(y.high), countLabel),
	}
	v.stack(&c, y, stackedOutcomes, placedSlot.rate)
	c.addLimits(y, limits)
	if len(stages) > 0 {
		p, start := path{x: v.x, y: y}, 0.0
		for _, stage := range stages {
			end := start + stage.Seconds*1000
			shown := min(end, v.x.high) // a run may be cut short
			if shown > start {
				p.add(start, stage.From)
				p.add(shown, stage.From+(stage.To-stage.From)*(shown-start)/(end-start))
			}
			start = end
		}
		c.add("planned rate", pen{Colour: textInk}, p.String())
	}
	return c
}

func (v roundView) errorsChart() chart {
	// Failed and unknown claims are lowest, since a threshold on errors counts only those.
	outcomes := append(slices.Clone(errorOutcomes), scenarios.Shed)
	limits := limitsOn(v.gates, ErrorsFigure, ShedFigure)
	highest := max(highestLimit(limits), 0.001)
	for _, s := range v.slots {
		highest = max(highest, s.share(outcomes))
	}
	y := upward(0, min(highest*1.15, 1))
	c := chart{
		Title: "Errors over time", YTitle: "share of claims", Bottom: plotBottom, Y: y.ticks(roundStep(y.high), shareLabel),
	}
	v.stack(&c, y, outcomes, placedSlot.share)
	c.addLimits(y, limits)
	return c
}

// slotSum measures some of a slot's outcomes together.
type slotSum func(placedSlot, []scenarios.Outcome) float64

// stack draws an area for each outcome that occurred, on top of those before it.
func (v roundView) stack(c *chart, y axis, outcomes []scenarios.Outcome, sum slotSum) {
	for i, outcome := range outcomes {
		if !slices.ContainsFunc(v.slots, func(s placedSlot) bool { return s.Outcomes[outcome] > 0 }) {
			continue
		}
		p := path{x: v.x, y: y}
		for _, s := range v.slots {
			p.step(s.From, s.To, sum(s, outcomes[:i+1]))
		}
		for _, s := range slices.Backward(v.slots) {
			p.step(s.To, s.From, sum(s, outcomes[:i]))
		}
		c.add(outcomeWords(outcome), pen{Colour: outcomeColours[outcome], Fills: true}, p.String())
	}
}

func (v roundView) grantsChart() chart {
	curve := v.round.Grants
	var stock int64
	if v.res.Stock != nil {
		stock = *v.res.Stock
	}
	highest := slices.Max(slices.Concat(curve.Granted, []int64{stock, 1}))
	y := upward(0, float64(highest)*1.15)
	c := chart{
		Title: "Grants over time", XTitle: "when the grant came back", YTitle: "granted so far", Bottom: plotBottom,
		Y: y.ticks(max(roundStep(y.high), 1), countLabel),
	}
	stockName := "stock: "
	if len(v.res.Items) > 1 {
		c.Title, stockName = "Grants over time, of all items", "stock of all items: "
	}
	if v.res.Stock != nil {
		c.addLevel(y.at(float64(stock)), stockName+humanize.Comma(stock))
	}

	p, granted := path{x: v.x, y: y}, 0.0
	p.add(0, 0)
	for i, ms := range curve.Millis[:min(len(curve.Millis), len(curve.Granted))] {
		if i == 0 {
			p.add(ms, 0)
		}
		granted = float64(curve.Granted[i])
		p.add(ms, granted)
	}
	p.add(v.x.high, granted)
	c.Shapes = []shape{{humanize.Commaf(granted) + " granted in the end", pen{Colour: tealInk}, p.String()}}
	return c
}

func (v roundView) tooltips() (tips []band) {
	for _, s := range v.slots {
		var parts []string
		for _, outcome := range stackedOutcomes {
			if n := s.Outcomes[outcome]; n > 0 {
				parts = append(parts, humanize.Comma(n)+" "+outcomeWords(outcome))
			}
		}
		if l := s.Latency; l != nil {
			parts = append(parts, fmt.Sprintf("p50 %s, p99 %s, max %s", millis(l.P50), millis(l.P99), millis(l.Max)))
		}
		if parts != nil {
			tips = append(tips, bandOf(v.x, s.Span, spanWords(s.Span)+": "+strings.Join(parts, ", "), ""))
		}
	}
	return tips
}
