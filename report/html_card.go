package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"seckill/scenarios"
)

// htmlCard is all that the page says of one result, beyond its row.
type htmlCard struct {
	htmlRow
	Sentences []string
	ItemRows  [][]string
	AllItems  [][]string // nil if ItemRows has them all

	Folded    bool
	ByRound   *chart
	Which     string   // the round that is drawn, if there are several
	Moments   []string // what happened when, in that round
	OverTime  []chart
	Timelines []witnessTimeline

	gates []Gate
}

func cardOf(r htmlRow, gates []Gate) *htmlCard {
	c := &htmlCard{htmlRow: r, Sentences: sentences(r.Result), ItemRows: itemRows(r.Result, itemsShown)}
	if len(r.Items) > itemsShown {
		c.AllItems = itemRows(r.Result, len(r.Items))
	}
	for _, g := range gates {
		if g.Subject == r.Subject {
			c.gates = append(c.gates, g)
		}
	}
	return c
}

func (c *htmlCard) passed() bool {
	return !slices.ContainsFunc(c.gates, func(g Gate) bool { return g.Verdict != Pass })
}

// draw adds the charts. Tooltips for each slot triple their size, so only a lone result gets those.
func (c *htmlCard) draw(tooltips bool) {
	witnessed := 0
	for _, rule := range scenarios.Rules() {
		if witness, ok := c.Witnesses[rule]; ok && rule != scenarios.BrokenInvariants {
			witnessed = cmp.Or(witnessed, witness.Round)
			c.Timelines = append(c.Timelines, witnessTimelineOf(rule, witness))
		}
	}
	if len(c.Rounds) == 0 {
		return
	}
	index, why := roundToDraw(c.Rounds, witnessed)
	if len(c.Rounds) > 1 {
		number, all := humanize.Comma(int64(index+1)), humanize.Comma(int64(len(c.Rounds)))
		c.Which = fmt.Sprintf("Round %s of %s, %s", number, all, why)
		c.ByRound = new(roundsChart(c.Rounds, c.gates))
	}
	view := roundViewOf(c.Result, c.Rounds[index], c.gates)
	c.Moments = view.moments()
	c.OverTime = view.charts(tooltips)
}

// roundToDraw picks the round with the most to show. Witnessed counts from 1, and is 0 without a witness.
func roundToDraw(rounds []Round, witnessed int) (index int, why string) {
	if witnessed >= 1 && witnessed <= len(rounds) {
		return witnessed - 1, "in which a rule broke"
	}
	errors := func(r Round) int64 { return countOf(r.Outcomes, undecidedOutcomes) }
	p99 := func(r Round) float64 { return cmp.Or(r.Latency, &Latency{}).P99 }
	for i, r := range rounds {
		if cmp.Or(cmp.Compare(errors(r), errors(rounds[index])), cmp.Compare(p99(r), p99(rounds[index]))) > 0 {
			index = i
		}
	}
	if errors(rounds[index]) > 0 {
		return index, "which had the most errors"
	}
	return index, "which had the highest p99"
}

// roundsChart draws each round's latency. Where rounds share a step, it is the highest of theirs.
func roundsChart(rounds []Round, gates []Gate) chart {
	const mostSteps = 125
	each := (len(rounds)-1)/mostSteps + 1
	var steps []latencyStep
	for first := 0; first < len(rounds); first += each {
		end := min(first+each, len(rounds))
		step := latencyStep{from: float64(first) + 0.5, to: float64(end) + 0.5}
		for _, r := range rounds[first:end] {
			step.latency = highestOf(step.latency, r.Latency)
		}
		steps = append(steps, step)
	}

	x := across(0.5, float64(len(rounds))+0.5)
	c := steppedLatencyChart(x, steps, gates)
	c.Title, c.XTitle = "Latency in each round", "round"
	c.X = x.ticks(max(roundStep(float64(len(rounds))), 1), humanize.Commaf)
	return c
}

func highestOf(a, b *Latency) *Latency {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return &Latency{
		P50: max(a.P50, b.P50), P90: max(a.P90, b.P90), P99: max(a.P99, b.P99),
		P999: max(a.P999, b.P999), Max: max(a.Max, b.Max),
	}
}
