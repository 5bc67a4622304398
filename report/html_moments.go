package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
)

// moments says in words what a sale's charts show.
func (v roundView) moments() (said []string) {
	for _, excess := range v.excesses() {
		said = append(said, fmt.Sprintf("%s for the claims that arrived %s.", excess.words, spansWords(excess.spans)))
	}
	if slowest, ok := v.slowestSlot(); ok {
		when := "about " + timeLabel(slowest.From)
		if slowest.From == 0 {
			when = "the start"
		}
		said = append(said, fmt.Sprintf("The slowest claim arrived at %s, and took %s.", when, millis(slowest.Latency.Max)))
	}
	if pauses := v.pauses(); len(pauses) > 0 {
		said = append(said, "No claim was sent "+spansWords(pauses)+".")
	}
	for _, outcome := range undecidedOutcomes {
		spans := v.spansWhere(func(s placedSlot) bool { return s.Outcomes[outcome] > 0 })
		if len(spans) > 0 {
			said = append(said, fmt.Sprintf("The %s claims arrived %s.", outcome, spansWords(spans)))
		}
	}
	if len(v.slots) > 0 && countOf(v.round.Outcomes, undecidedOutcomes) == 0 {
		said = append(said, "No claim was shed, failed or unknown.")
	}
	if down := v.round.Restart; down != nil {
		said = append(said, "The server was down for its restart "+spanWords(*down)+".")
	}
	if ms, ok := v.sellOut(); ok {
		said = append(said, "The stock ran out at "+timeLabel(ms)+".")
	}
	return said
}

// excess is when a percentile was over its threshold. The verdict is on the whole run, and may still be a pass.
type excess struct {
	words string
	spans []Span
}

func (v roundView) excesses() (all []excess) {
	for _, g := range limitsOn(v.gates, LatencyFigure) {
		i := slices.IndexFunc(latencyLines, func(l latencyLine) bool { return l.limitedBy(g) })
		if i < 0 { // slots do not have this percentile
			continue
		}
		line := latencyLines[i]
		spans := v.spansWhere(func(s placedSlot) bool { return s.Latency != nil && line.of(s.Latency) > g.Limit.Value })
		if len(spans) > 0 {
			all = append(all, excess{line.names[0] + " was over " + timeLabel(g.Limit.Value), spans})
		}
	}
	return all
}

func (v roundView) slowestSlot() (slowest placedSlot, ok bool) {
	for _, s := range v.slots {
		if s.Latency != nil && (!ok || s.Latency.Max > slowest.Latency.Max) {
			slowest, ok = s, true
		}
	}
	return slowest, ok
}

// pauses is how a stall shows in a closed load: every client waits, so nothing arrives.
func (v roundView) pauses() []Span {
	if v.res.Schedule != nil || len(v.slots) == 0 {
		return nil
	}
	const shortest = 250 // milliseconds
	end := v.slots[len(v.slots)-1].To
	empty := v.spansWhere(func(s placedSlot) bool { return s.claims() == 0 })
	return slices.DeleteFunc(empty, func(s Span) bool { return s.To-s.From < shortest || s.To == end })
}

// spansWhere joins the neighbouring slots that pass a test.
func (v roundView) spansWhere(test func(placedSlot) bool) (spans []Span) {
	joins := false
	for _, s := range v.slots {
		passes := test(s)
		if passes && joins {
			spans[len(spans)-1].To = s.To
		} else if passes {
			spans = append(spans, s.Span)
		}
		joins = passes
	}
	return spans
}

func spanWords(s Span) string { return "from " + timeLabel(s.From) + " to " + timeLabel(s.To) }

// spansWords names a few spans, or of many the longest.
func spansWords(spans []Span) string {
	const most = 3
	if len(spans) > most {
		longest := slices.MaxFunc(spans, func(a, b Span) int { return cmp.Compare(a.To-a.From, b.To-b.From) })
		whole := Span{spans[0].From, spans[len(spans)-1].To}
		return fmt.Sprintf("in %d stretches %s, the longest %s", len(spans), spanWords(whole), spanWords(longest))
	}
	var words []string
	for _, s := range spans {
		words = append(words, spanWords(s))
	}
	return english.WordSeries(words, "and")
}
