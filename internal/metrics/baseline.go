package metrics

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/report"
	"seckill/scenarios"
)

const mixedServers = "one run used an embedded server, and the other a real one"

// Baseline is an earlier run that a later one must be no worse than.
type Baseline struct {
	Results   []report.Result
	Tolerance float64 // 0.4 lets a figure be 40% worse
}

func find(results []report.Result, subject report.Subject) (report.Result, bool) {
	i := slices.IndexFunc(results, func(res report.Result) bool { return res.Subject == subject })
	if i < 0 {
		return report.Result{}, false
	}
	return results[i], true
}

// Fits refuses a strategy that the baseline ran with other settings, as spell words each
// of them. Whether its server is embedded is nil before the run.
func (b Baseline) Fits(subject report.Subject, now report.Settings, embedded *bool, spell func(report.Settings) []string) error {
	old, ok := find(b.Results, subject)
	if !ok {
		return b.sameKind(subject)
	}

	var differences []string
	after := spell(now)
	for i, before := range spell(old.Settings) {
		if before != after[i] {
			differences = append(differences, before+" became "+after[i])
		}
	}
	if embedded != nil && *embedded != old.Embedded {
		differences = append(differences, mixedServers)
	}
	if differences == nil {
		return nil
	}
	return fmt.Errorf("%s has other settings than in the baseline: %s; use the same, or make a new baseline",
		subject.FullName(), strings.Join(differences, ", "))
}

// sameKind refuses to set a sweep against a plain run.
func (b Baseline) sameKind(subject report.Subject) error {
	for _, old := range b.Results {
		if old.Unswept() == subject.Unswept() && (old.Sweep == 0) != (subject.Sweep == 0) {
			return fmt.Errorf("%s is a sweep in only one of the two runs; use the same command, or make a new baseline", subject.Unswept().FullName())
		}
	}
	return nil
}

// Gates compares results whose settings fit.
func (b Baseline) Gates(results []report.Result) (gates []report.Gate) {
	for _, old := range b.Results {
		now, ok := find(results, old.Subject)
		switch {
		case !ok:
			gates = append(gates, against(old, "result", report.Fail, "has gone missing", "the baseline has this result, and the new run does not"))
		case now.Expect != scenarios.Safe:
			gates = append(gates, uncompared(now, "result", "the strategy is racy"))
		case now.Embedded != old.Embedded:
			gates = append(gates, violations(old, now), incomparable(old, "timings", mixedServers))
		case now.Unsent() > 0 && old.Unsent() == 0:
			gates = append(gates, violations(old, now), newlyUnsent(now))
		default:
			gates = append(gates, violations(old, now), b.timings(old, now))
		}
	}
	for _, now := range results {
		if _, ok := find(b.Results, now.Subject); ok {
			continue
		}
		if gates = append(gates, uncompared(now, "result", "it is not in the baseline")); now.Expect == scenarios.Safe {
			gates = append(gates, violations(report.Result{}, now))
		}
	}
	return gates
}

func newlyUnsent(now report.Result) report.Gate {
	detail := fmt.Sprintf("%s claims were never sent, and in the baseline all were", humanize.Comma(now.Unsent()))
	if excused(now).Unsent() == 0 {
		return incomparable(now, "timings", detail+"; seckill itself was late")
	}
	return against(now, "timings", report.Fail, "is slower than in the baseline", detail)
}

func violations(old, now report.Result) report.Gate {
	var fresh, known, unchecked []string
	for _, rule := range scenarios.Rules() {
		before, after := old.Violations[rule], now.Violations[rule]
		switch {
		case after == nil && before != nil:
			unchecked = append(unchecked, string(rule))
		case after == nil || *after == 0:
		case before == nil || *before == 0:
			fresh = append(fresh, fmt.Sprintf("%s (%s): %s", rule, humanize.Comma(*after), now.Witnesses[rule].Detail))
		default:
			known = append(known, fmt.Sprintf("%s went from %s to %s", rule, humanize.Comma(*before), humanize.Comma(*after)))
		}
	}
	const name = "violations"
	switch {
	case fresh != nil:
		return against(now, name, report.Fail, "has a new kind of violation", strings.Join(fresh, "; "))
	case now.Status == scenarios.Inconclusive && !now.SerialControl || now.Unhealthy:
		return incomparable(now, name, now.Reason)
	case unchecked != nil:
		return incomparable(now, name, "only the baseline checked "+strings.Join(unchecked, ", "))
	case known != nil:
		return against(now, name, report.Pass, "still has the baseline's violations", strings.Join(known, ", "))
	}
	return against(now, name, report.Pass, "", "there are none")
}

func against(res report.Result, name string, verdict report.Verdict, summary, detail string) report.Gate {
	return report.Gate{Subject: res.Subject, Kind: report.BaselineGate, Name: name, Verdict: verdict, Summary: summary, Detail: detail}
}

func incomparable(res report.Result, name, why string) report.Gate {
	return against(res, name, report.Inconclusive, "cannot be compared with the baseline", why)
}

func uncompared(res report.Result, name, why string) report.Gate {
	g := against(res, name, report.Pass, "", "not compared: "+why)
	g.Skipped = true
	return g
}
