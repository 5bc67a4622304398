package report_test

import (
	"fmt"
	"strings"
	"testing"

	"seckill/report"
	"seckill/scenarios"
)

// oversold is a result in each of whose rounds the items A, B, ... had a stock of 10, and were oversold by so many.
func oversold(t *testing.T, rounds int64, by ...int64) report.Result {
	t.Helper()
	res := saved(t).Results[0]
	res.Stock, res.StockByItem = new(10*int64(len(by))), map[string]int64{}
	var inRound int64
	for i, n := range by {
		name := string(rune('A' + i))
		res.StockByItem[name] = 10
		res.Items = append(res.Items, report.Item{
			Name: name, Stock: new(int64(10)), Claims: 50 * rounds, Units: report.Units{Granted: (10 + n) * rounds},
			SoldOut: true, Violations: map[scenarios.Rule]int64{scenarios.Oversells: n * rounds},
		})
		inRound += n
	}

	round := res.Rounds[0]
	round.Violations = map[scenarios.Rule]*int64{scenarios.Oversells: &inRound}
	res.Rounds = nil
	for range rounds {
		res.Rounds = append(res.Rounds, round)
	}
	res.Violations = map[scenarios.Rule]*int64{scenarios.Oversells: new(inRound * rounds)}
	res.Witnesses = map[scenarios.Rule]report.Witness{
		scenarios.Oversells: {Round: 1, Item: "A", Detail: fmt.Sprintf("of item A, %d granted from a stock of 10", 10+by[0])},
	}
	return res
}

func TestATotalIsNotBlamedOnOneItemOrRound(t *testing.T) {
	for _, c := range []struct {
		res  report.Result
		want []string
	}{
		{oversold(t, 1, 4, 0), []string{"4 oversells: of item A, 14 granted", "20 units of 2 items, "}},
		{oversold(t, 1, 4, 3), []string{
			"7 oversells: 4 of item A and 3 of item B. For example, of item A, 14 granted from a stock of 10.",
			"item stock claims granted sold out oversold violations A 10 50 14 yes 4 4 B 10 50 13 yes 3 3",
		}},
		{oversold(t, 3, 4, 0), []string{"12 oversells over 3 rounds. For example, in round 1, of item A, 14 granted"}},
		{oversold(t, 3, 4, 3), []string{
			"20 units of 2 items per round, ",
			"21 oversells over 3 rounds: 12 of item A and 9 of item B. For example, in round 1, of item A, 14 granted",
			"item over 3 rounds stock claims granted ever sold out oversold violations A 30 150 42 yes 12 12",
		}},
		{oversold(t, 1, 1, 2, 3, 4), []string{"10 oversells: 4 of item D, 3 of item C, 2 of item B and 1 of item A."}},
		{oversold(t, 1, 1, 2, 3, 4, 5), []string{"15 oversells: 5 of item E, 4 of item D, 3 of item C and 3 of 2 other items."}},
	} {
		got := strings.Join(strings.Fields(text(t, c.res)), " ")
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%q is not in:\n%s", want, got)
			}
		}
	}
}

func TestSeveralItemsHaveNoOneSellOut(t *testing.T) {
	for marked, res := range map[bool]report.Result{true: oversold(t, 1, 4), false: oversold(t, 1, 4, 3)} {
		res.Rounds[0].Grants = report.Curve{Millis: []float64{1, 2}, Granted: []int64{1, 27}}
		page := page(t, &report.Report{Results: []report.Result{res}})
		if strings.Contains(page, "The stock ran out") != marked || strings.Contains(page, `class="event"`) != marked {
			t.Errorf("%d items: want a mark to be %v", len(res.Items), marked)
		}
	}
}

// severalRuns has figures as wide as a large run's.
func severalRuns(t *testing.T) *report.Report {
	t.Helper()
	r := saved(t)
	r.Results[0] = oversold(t, 3, 4, 3)
	r.Results[0].Run, r.Results[1].Run = "items", "plain"
	r.Results[0].Outcomes[scenarios.Granted], r.Results[0].ClaimsPerSecond = 10_000_000, 400_000
	return r
}

func TestSeveralRunsHaveAnIndex(t *testing.T) {
	const first = `<li><a href="#s1">items (combined)</a> <b class="broken">broken</b> <small>21 oversells</small></li>`
	if page := page(t, severalRuns(t)); !strings.Contains(page, first) || !strings.Contains(page, `<li><a href="#s2">plain`) {
		t.Error("the index lacks a run")
	}
	if strings.Contains(page(t, saved(t)), "<nav") {
		t.Error("one section has an index")
	}
}

func closeThresholds(t *testing.T) *report.Report {
	t.Helper()
	r := stalled(t)
	for ms := 51.0; ms <= 53; ms++ {
		g := r.Gates[0]
		g.Name, g.Limit = fmt.Sprintf("max<%gms", ms), &report.Limit{Figure: report.LatencyFigure, Value: ms}
		r.Gates = append(r.Gates, g)
	}
	return r
}
