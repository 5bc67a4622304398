package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"seckill/internal/redact"
	"seckill/scenarios"
)

// CSV writes a row for each result. What the JSON has as null is an empty cell.
func CSV(w io.Writer, r *Report) error {
	var header []string
	for _, c := range cells(r, Result{}) {
		header = append(header, c.column)
	}
	rows := [][]string{header}
	for _, res := range r.Results {
		var values []string
		for _, c := range cells(r, res) {
			values = append(values, c.value)
		}
		rows = append(rows, values)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

type cell struct{ column, value string }

// cells is in the order of the released columns. New ones go at the end.
func cells(r *Report, res Result) []cell {
	outcome := func(o scenarios.Outcome) cell { return numberCell(o.String(), new(res.Outcomes[o])) }
	rule := func(rule scenarios.Rule) cell { return numberCell(string(rule), res.Violations[rule]) }
	var unsent, late, fired, resent *int64
	if p := res.Pacing; p != nil {
		unsent, late = &p.Unsent, &p.Late
	}
	if in := res.Injected; in != nil {
		fired, resent = new(sumOf(in.Fired)), &in.Resent
	}
	units := cmp.Or(res.Units, &Units{Granted: res.Outcomes[scenarios.Granted]})
	var broke []string
	for _, rule := range res.BrokenRules() {
		broke = append(broke, string(rule))
	}

	return slices.Concat([]cell{
		textCell("run", res.Run), textCell("scenario", res.Scenario), textCell("backend", res.Backend), textCell("strategy", res.Strategy),
		textCell("server", res.Server), {"embedded", strconv.FormatBool(res.Embedded)}, textCell("expect", res.Expect), textCell("status", res.Status),
		numberCell("concurrency", &res.Concurrency), numberCell("stock", res.Stock), numberCell("rounds", new(len(res.Rounds))), numberCell("claims", &res.Claims),
		outcome(scenarios.Granted), outcome(scenarios.AlreadyClaimed), outcome(scenarios.SoldOut),
		outcome(scenarios.Shed), outcome(scenarios.Failed), outcome(scenarios.Unknown),
		rule(scenarios.Oversells), rule(scenarios.DoubleGrants), rule(scenarios.Undersells),
		rule(scenarios.FalseRefusals), rule(scenarios.LostGrants), rule(scenarios.PhantomGrants),
		numberCell("seconds", &res.Seconds), numberCell("claims_per_second", &res.ClaimsPerSecond),
	}, latencyCells("", res.Latency), latencyCells("service_", res.Service), []cell{
		numberCell("unsent", unsent), numberCell("late", late),
		textCell("faults", strings.Join(res.Faults, " ")), numberCell("faults_fired", fired), numberCell("resent", resent), numberCell("drain_ms", res.DrainMS),
		numberCell("workers", &res.Workers), numberCell("start_skew_ms", res.StartSkewMS), textCell("reason", res.Reason), textCell("run_verdict", r.Verdict),
		outcome(scenarios.Refused), outcome(scenarios.Queued), rule(scenarios.SharedGrants), rule(scenarios.BrokenInvariants),
		numberCell("units_granted", &units.Granted), numberCell("units_cancelled", &units.Cancelled), textCell("items", strings.Join(itemLines(res), "; ")),
		numberCell("contests", &res.Evidence.Contests), numberCell("bound", res.Evidence.Bound), textCell("broke", strings.Join(broke, " ")),
	})
}

func latencyCells(prefix string, l *Latency) (cells []cell) {
	values := make([]*float64, 5)
	if l != nil {
		values = []*float64{&l.P50, &l.P90, &l.P99, &l.P999, &l.Max}
	}
	for i, name := range []string{"p50", "p90", "p99", "p999", "max"} {
		cells = append(cells, numberCell(prefix+name+"_ms", values[i]))
	}
	return cells
}

// textCell keeps a spreadsheet from taking the text for a formula.
func textCell[Text ~string](column string, text Text) cell {
	value := strings.TrimSpace(redact.Printable(string(text)))
	if strings.IndexAny(value, "=+-@") == 0 {
		value = "'" + value
	}
	return cell{column, value}
}

func numberCell[Number int | int64 | float64](column string, n *Number) cell {
	if n == nil {
		return cell{column: column}
	}
	return cell{column, strconv.FormatFloat(float64(*n), 'f', -1, 64)}
}
