package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"seckill/internal/redact"
	"seckill/scenarios"
)

// The arrangement and the words that the formats share.

func verdictWord(r *Report) string {
	word := strings.ToUpper(redact.Printable(string(r.Verdict)))
	if r.Partial {
		word += " (partial)"
	}
	return word
}

// groupBy keeps the items' order within each group, and orders the groups by their first items.
func groupBy[Item any, Key comparable](items []Item, keyOf func(Item) Key) (groups [][]Item) {
	places := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], item)
	}
	return groups
}

// sections groups the results that can stand side by side.
func sections(r *Report) [][]Result {
	groups := groupBy(r.Results, func(res Result) string {
		return fmt.Sprint(title([]Result{res}), stockWords(res.Settings), res.Concurrency-res.Sweep, res.Sweep > 0, res.Clicks, res.Schedule, res.Faults, res.Retries, res.Workers)
	})
	for i, group := range groups {
		if swept(group) {
			groups[i] = slices.Concat(byStrategy(group)...)
		}
	}
	return groups
}

func title(section []Result) string {
	if run := section[0].Run; run != "" {
		return fmt.Sprintf("%s (%s)", run, section[0].Scenario)
	}
	return string(section[0].Scenario)
}

// extraGates returns the thresholds and the comparison, each strategy's together.
func extraGates(r *Report) []Gate {
	gates := slices.DeleteFunc(slices.Clone(r.Gates), func(g Gate) bool { return g.Kind != ThresholdGate && g.Kind != BaselineGate })
	return slices.Concat(groupBy(gates, func(g Gate) Subject { return g.Subject })...)
}

func gateName(g Gate) string { return strings.TrimSpace(string(g.Kind) + " " + g.Name) }

func gateWord(g Gate) string {
	if g.Skipped {
		return "SKIPPED"
	}
	return strings.ToUpper(string(g.Verdict))
}

func columnsOf(section []Result) []string {
	count := "granted"
	if swept(section) {
		count = "violations"
	}
	return []string{"", "status", count, "double-grants", "oversells", "claims/s", "p50", "p99", "max"}
}

// row has a cell for each column.
func row(name string, res Result) []string {
	violations := func(rule scenarios.Rule) string {
		if n := res.Violations[rule]; n != nil {
			return humanize.Comma(*n)
		}
		return "-"
	}
	speed := []string{"-", "-", "-", "-"}
	if l := res.Latency; l != nil {
		speed = []string{humanize.Comma(int64(math.Round(res.ClaimsPerSecond))), millis(l.P50), millis(l.P99), millis(l.Max)}
	}
	status := string(res.Status)
	if res.SerialControl {
		status = "serial"
	}
	count := res.Outcomes[scenarios.Granted]
	if res.Sweep > 0 {
		count = allViolations(res)
	}
	return slices.Concat([]string{
		name, status, humanize.Comma(count),
		violations(scenarios.DoubleGrants), violations(scenarios.Oversells),
	}, speed)
}

func serverLine(res Result) string {
	line := redact.Printable(res.Server)
	if name := redact.Printable(string(res.Backend)); res.Embedded && name != "" {
		line += " (embedded: these latencies are not " + strings.ToUpper(name[:1]) + name[1:] + "'s)"
	}
	return line
}

// settings describes the sales of one scenario.
func settings(results []Result) string {
	fullest := slices.MaxFunc(results, func(a, b Result) int { return int(a.Claims - b.Claims) })
	parts := stockWords(fullest.Settings)
	if fullest.sales() > 1 && fullest.Stock != nil {
		parts[0] += " per " + fullest.saleNoun()
	}
	claims := counted(fullest.Claims+fullest.Unsent(), "claim")
	if fullest.sales() > 1 || fullest.Evidence.Sales > 0 {
		claims += " in " + counted(fullest.sales(), fullest.saleNoun())
	}
	parts = append(parts, claims)
	// Users' own code may treat a repeated click apart, even where the rules do not.
	showsUsers := fullest.Scenario.LimitsUsers() || len(fullest.Replies) > 0 && !fullest.Anonymous
	if showsUsers && fullest.Clicks > 0 {
		parts = append(parts, humanize.Comma(fullest.Clicks)+" per user")
	}
	atOnce := humanize.Comma(int64(cmp.Or(fullest.Concurrency, fullest.PeakInFlight))) + " at a time"
	if fullest.Schedule != nil {
		parts, atOnce = append(parts, scheduleWords(fullest.Schedule)), "up to "+atOnce
	}
	if fullest.Evidence.Sales > 0 {
		atOnce = "up to " + atOnce
	}
	if !swept(results) {
		parts = append(parts, atOnce)
	}
	if fullest.Workers > 0 {
		parts = append(parts, "from "+counted(int64(fullest.Workers), "worker"))
	}
	return strings.Join(slices.Concat(parts, faultWords(fullest.Settings), confirmingWords(results)), ", ")
}

func confirmingWords(results []Result) []string {
	var most int64
	for _, res := range results {
		most = max(most, res.Evidence.ConfirmingSales)
	}
	switch {
	case most == 0:
		return nil
	case len(results) > 1:
		return []string{"then up to " + counted(most, "confirming sale")}
	}
	return []string{"then " + counted(most, "confirming sale")}
}

// sales is how many sales a result's figures add up.
func (res Result) sales() int64 { return max(res.Evidence.Sales, int64(len(res.Rounds)), 1) }

func (res Result) saleNoun() string {
	if res.Evidence.Sales > 0 {
		return "sale"
	}
	return "round"
}

// overSales marks a total, as in " over 3 rounds". It is empty for one sale.
func (res Result) overSales() string {
	if res.sales() == 1 {
		return ""
	}
	return " over " + counted(res.sales(), res.saleNoun())
}

func counted(n int64, noun string) string { return english.Plural(int(n), noun, "") }

// label names a result within its scenario.
func label(res Result) string { return strategyLabel(res) + res.point() }

func strategyLabel(res Result) string { return string(res.Backend) + " " + res.Strategy }

// millis shows a latency in at most five characters.
func millis(ms float64) string {
	switch {
	case ms < 0.9995:
		return fmt.Sprintf("%.0fµs", ms*1000)
	case ms < 9.95:
		return fmt.Sprintf("%.1fms", ms)
	case ms < 999.5:
		return fmt.Sprintf("%.0fms", ms)
	case ms < 99_950:
		return fmt.Sprintf("%.1fs", ms/1000)
	}
	return fmt.Sprintf("%.0fs", ms/1000)
}

// countedAs names the outcome that some replies were taken for.
func (res Result) countedAs(outcome scenarios.Outcome) string {
	if res.EitherRefusal && outcome == scenarios.AlreadyClaimed {
		return "either refusal"
	}
	return outcome.String()
}

func replyText(r Reply) string {
	if r.Status == 0 {
		return r.Text
	}
	return fmt.Sprint(r.Status, " ", r.Text)
}
