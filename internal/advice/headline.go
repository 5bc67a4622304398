package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"seckill/internal/judge"
	"seckill/report"
)

var plural = strings.NewReplacer(" has ", " have ", " is ", " are ")

// Headline says what happened, gravest first. Judged is the judge's own part of the gates.
func Headline(gates []report.Gate, judged []judge.Gate) string {
	grounds := map[report.Subject]judge.Ground{}
	for _, g := range judged {
		if g.Result != nil && g.Ground != judge.ClaimsUnsent && g.Verdict == report.Pass {
			grounds[g.Result.Subject] = g.Ground
		}
	}
	gates = slices.SortedStableFunc(slices.Values(gates), func(a, b report.Gate) int { return judge.Gravest(a.Verdict, b.Verdict) })
	return headline(acrossSweep(gates, grounds))
}

// headline says each phrase once, with everything that it is true of:
// "naive broke, as expected; atomic and capped held".
func headline(gates []report.Gate) string {
	var phrases []string
	subjects := map[string][]report.Subject{}
	for _, g := range gates {
		if g.Summary != "" && !slices.Contains(phrases, g.Summary) {
			phrases = append(phrases, g.Summary)
		}
		subjects[g.Summary] = append(subjects[g.Summary], g.Subject)
	}
	for i, phrase := range phrases {
		names := namesOf(subjects[phrase], gates)
		if len(names) > 1 {
			phrase = strings.TrimSpace(plural.Replace(" " + phrase + " "))
		}
		phrases[i] = strings.TrimSpace(series(names) + " " + phrase)
	}
	return strings.Join(append(phrases, passed(gates)...), "; ")
}

// name is a strategy's, or that of a whole run of a config.
type name struct {
	text  string
	isRun bool
}

// namesOf names a run in place of its strategies, where the same is true of all of them
// and their own names would not tell them from others.
func namesOf(company []report.Subject, gates []report.Gate) (names []name) {
	for _, subject := range company {
		n := name{text: shortestName(subject, company, gates)}
		leftOut := func(g report.Gate) bool { return g.Run == subject.Run && !slices.Contains(company, g.Subject) }
		if subject.Run != "" && n.text != subject.Strategy && !slices.ContainsFunc(gates, leftOut) {
			n = name{quoted(subject.Run), true}
		}
		if n.text != "" && !slices.Contains(names, n) {
			names = append(names, n)
		}
	}
	return names
}

// series lists names, with the runs last: `naive and the runs "peak" and "night"`.
func series(names []name) string {
	const mostRuns = 6
	var strategies, runs []string
	for _, n := range names {
		if n.isRun {
			runs = append(runs, n.text)
		} else {
			strategies = append(strategies, n.text)
		}
	}
	noun := english.PluralWord(len(runs), "run", "")
	if len(runs) > mostRuns {
		runs = append(runs[:mostRuns-1], fmt.Sprint(len(runs)-mostRuns+1, " more"))
	}
	if runs != nil {
		strategies = append(strategies, "the "+noun+" "+english.WordSeries(runs, "and"))
	}
	return english.WordSeries(strategies, "and")
}

func quoted(run string) string { return `"` + run + `"` }

// shortestName adds the backend, the scenario or the run to a strategy's name
// only where some that go by the shorter one are not in its company.
func shortestName(subject report.Subject, company []report.Subject, gates []report.Gate) (text string) {
	for _, nameOf := range []func(report.Subject) string{
		func(s report.Subject) string { return s.Strategy },
		func(s report.Subject) string { return string(s.Backend) + " " + s.Strategy },
		func(s report.Subject) string { return string(s.Scenario) + "/" + s.Strategy },
		func(s report.Subject) string { return strings.TrimSuffix(s.Strategy+" in "+quoted(s.Run), ` in ""`) },
		func(s report.Subject) string { return string(s.Backend) + " " + string(s.Scenario) + "/" + s.Strategy },
		fullName,
	} {
		text = nameOf(subject)
		differs := func(g report.Gate) bool { return nameOf(g.Subject) == text && !slices.Contains(company, g.Subject) }
		if text == "" || !slices.ContainsFunc(gates, differs) {
			break
		}
	}
	return text
}

// fullName has no colon, which would break a sentence.
func fullName(s report.Subject) string {
	run := s.Run
	if run == "" {
		return s.FullName()
	}
	s.Run = ""
	return s.FullName() + " in " + quoted(run)
}

// passed sums up the thresholds and the baseline, where nothing is wrong with them.
func passed(gates []report.Gate) (phrases []string) {
	allPass := func(kind report.GateKind) bool {
		return slices.ContainsFunc(gates, func(g report.Gate) bool { return g.Kind == kind }) &&
			!slices.ContainsFunc(gates, func(g report.Gate) bool { return g.Kind == kind && g.Verdict != report.Pass })
	}
	if allPass(report.ThresholdGate) {
		phrases = append(phrases, "every threshold was met")
	}
	if allPass(report.BaselineGate) {
		phrase := "nothing is worse than in the baseline"
		if slices.ContainsFunc(gates, func(g report.Gate) bool { return g.Skipped && g.Name == "timings" }) {
			phrase = "no new kind of violation was seen, and not all timings could be compared"
		}
		phrases = append(phrases, phrase)
	}
	return phrases
}
