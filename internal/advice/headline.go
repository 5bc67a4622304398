package advice

import (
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
		var names []string
		for _, subject := range subjects[phrase] {
			if name := shortestName(subject, subjects[phrase], gates); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if len(names) > 1 {
			phrase = strings.TrimSpace(plural.Replace(" " + phrase + " "))
		}
		phrases[i] = strings.TrimSpace(english.WordSeries(names, "and") + " " + phrase)
	}
	return strings.Join(append(phrases, passed(gates)...), "; ")
}

// shortestName adds the backend, the scenario or the run to a strategy's name
// only where some that go by the shorter one are not in its company.
func shortestName(subject report.Subject, company []report.Subject, gates []report.Gate) (name string) {
	for _, nameOf := range []func(report.Subject) string{
		func(s report.Subject) string { return s.Strategy },
		func(s report.Subject) string { return string(s.Backend) + " " + s.Strategy },
		func(s report.Subject) string { return string(s.Scenario) + "/" + s.Strategy },
		func(s report.Subject) string { return strings.TrimSuffix(s.Strategy+" in "+s.Run, " in ") },
		func(s report.Subject) string { return string(s.Backend) + " " + string(s.Scenario) + "/" + s.Strategy },
		report.Subject.FullName,
	} {
		name = nameOf(subject)
		differs := func(g report.Gate) bool { return nameOf(g.Subject) == name && !slices.Contains(company, g.Subject) }
		if name == "" || !slices.ContainsFunc(gates, differs) {
			break
		}
	}
	return name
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
