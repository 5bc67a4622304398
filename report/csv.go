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

func cells(r *Report, res Result) []cell {
	all := []cell{
		textCell("run", res.Run), textCell("scenario", res.Scenario), textCell("backend", res.Backend), textCell("strategy", res.Strategy),
		textCell("server", res.Server), {"embedded", strconv.FormatBool(res.Embedded)}, textCell("expect", res.Expect), textCell("status", res.Status),
		numberCell("concurrency", &res.Concurrency), numberCell("stock", res.Stock), numberCell("rounds", new(len(res.Rounds))), numberCell("claims", &res.Claims),
	}
	for _, outcome := range scenarios.Outcomes() {
		if outcome != scenarios.Refused && outcome != scenarios.Queued { // they were added later, and new columns go at the end
			all = append(all, outcomeCell(res, outcome))
		}
	}
	for _, rule := range scenarios.Rules() {
		if rule != scenarios.SharedGrants && rule != scenarios.BrokenInvariants { // likewise
			all = append(all, ruleCell(res, rule))
		}
	}
	all = append(all, numberCell("seconds", &res.Seconds), numberCell("claims_per_second", &res.ClaimsPerSecond))
	var unsent, late *int64
	if p := res.Pacing; p != nil {
		unsent, late = &p.Unsent, &p.Late
	}
	return slices.Concat(all, latencyCells("", res.Latency), latencyCells("service_", res.Service),
		[]cell{numberCell("unsent", unsent), numberCell("late", late)}, faultCells(res),
		[]cell{numberCell("workers", new(int64(res.Workers))), numberCell("start_skew_ms", res.StartSkewMS), textCell("reason", res.Reason), textCell("run_verdict", r.Verdict)},
		[]cell{outcomeCell(res, scenarios.Refused), outcomeCell(res, scenarios.Queued)}, richCells(res),
		[]cell{numberCell("contests", &res.Evidence.Contests), numberCell("bound", res.Evidence.Bound), brokeCell(res)})
}

func brokeCell(res Result) cell {
	var names []string
	for _, rule := range res.BrokenRules() {
		names = append(names, string(rule))
	}
	return textCell("broke", strings.Join(names, " "))
}

func ruleCell(res Result, rule scenarios.Rule) cell {
	return numberCell(string(rule), res.Violations[rule])
}

func richCells(res Result) []cell {
	units := cmp.Or(res.Units, &Units{Granted: res.Outcomes[scenarios.Granted]})
	return []cell{
		ruleCell(res, scenarios.SharedGrants), ruleCell(res, scenarios.BrokenInvariants),
		numberCell("units_granted", &units.Granted), numberCell("units_cancelled", &units.Cancelled),
		textCell("items", strings.Join(itemLines(res), "; ")),
	}
}

func outcomeCell(res Result, outcome scenarios.Outcome) cell {
	return numberCell(outcome.String(), new(res.Outcomes[outcome]))
}

func faultCells(res Result) []cell {
	var fired, resent *int64
	if in := res.Injected; in != nil {
		fired, resent = new(int64), &in.Resent
		for _, n := range in.Fired {
			*fired += n
		}
	}
	return []cell{textCell("faults", strings.Join(res.Faults, " ")), numberCell("faults_fired", fired), numberCell("resent", resent), numberCell("drain_ms", res.DrainMS)}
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
