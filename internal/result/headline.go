package result

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"seckill/report"
)

// headline says each phrase once, with everything that it is true of:
// "naive broke, as expected; atomic and capped held".
func headline(points []point) string {
	var phrases []string
	subjects := map[string][]string{}
	for _, p := range points {
		if !slices.Contains(phrases, p.phrase) {
			phrases = append(phrases, p.phrase)
		}
		if name := shortestName(p, points); name != "" && !slices.Contains(subjects[p.phrase], name) {
			subjects[p.phrase] = append(subjects[p.phrase], name)
		}
	}
	for i, phrase := range phrases {
		phrases[i] = strings.TrimSpace(english.WordSeries(subjects[phrase], "and") + " " + phrase)
	}
	return strings.Join(phrases, "; ")
}

// shortestName adds the backend or the scenario to a strategy's name only where
// the phrase is not true of all that go by the shorter one.
func shortestName(p point, points []point) (name string) {
	for _, nameOf := range []func(report.Subject) string{
		func(s report.Subject) string { return s.Strategy },
		func(s report.Subject) string { return string(s.Backend) + " " + s.Strategy },
		func(s report.Subject) string { return string(s.Scenario) + "/" + s.Strategy },
		func(s report.Subject) string { return string(s.Backend) + " " + string(s.Scenario) + "/" + s.Strategy },
	} {
		name = nameOf(p.subject)
		differs := func(other point) bool { return nameOf(other.subject) == name && other.phrase != p.phrase }
		if name == "" || !slices.ContainsFunc(points, differs) {
			break
		}
	}
	return name
}
