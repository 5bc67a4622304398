package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"seckill/internal/redact"
	"seckill/scenarios"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Time     float64 `xml:"time,attr"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"` // Jenkins xUnit's schema forbids it on <testsuites>
	Cases   []junitCase `xml:"testcase"`
	Output  string      `xml:"system-out"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for each gate. One that is inconclusive is an error.
func JUnit(w io.Writer, r *Report) error {
	suite := junitSuite{junitCounts: junitCounts{Name: "seckill"}, Output: strings.TrimSpace(verdictWord(r) + ": " + r.Headline + "\n" + r.Command)}
	gates := slices.Clone(r.Gates)
	for _, skipped := range r.Skipped {
		if !skipped.Required {
			gates = append(gates, Gate{Subject: skipped.Subject, Kind: RulesGate, Skipped: true, Detail: skipped.Reason})
		}
	}
	for _, g := range gates {
		c := junitCase{Class: "seckill." + string(g.Kind), Name: strings.TrimSpace(g.FullName() + " " + g.Name)}
		problem := &junitProblem{Message: strings.Trim(g.Summary+": "+g.Detail, ": "), Type: string(g.Kind), Text: g.Detail}
		if i := slices.IndexFunc(r.Results, func(res Result) bool { return res.Subject == g.Subject }); i >= 0 && g.Kind == RulesGate {
			c.Time = float64(int64(r.Results[i].Seconds*1000)) / 1000 // some readers take three decimals at most
			problem.explain(r.Results[i])
		}
		if i := slices.IndexFunc(r.Pairs, func(pair Pair) bool { return pair.Name() == g.Name }); i >= 0 {
			c.Time = float64(int64(r.Pairs[i].Seconds*1000)) / 1000
			problem.explainPair(r.Pairs[i])
		}
		switch {
		case g.Skipped:
			c.Skipped, suite.Skipped = &junitProblem{Message: problem.Message}, suite.Skipped+1
		case g.Verdict == Fail:
			c.Failure, suite.Failures = problem, suite.Failures+1
		case g.Verdict != Pass:
			c.Error, suite.Errors = problem, suite.Errors+1
		default:
			c.Output = cmp.Or(problem.Text, problem.Message)
		}
		suite.Cases, suite.Tests, suite.Time = append(suite.Cases, c), suite.Tests+1, suite.Time+c.Time
	}
	suite.Time = float64(int64(suite.Time*1000)) / 1000

	text, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err == nil {
		_, err = io.WriteString(redact.Escaping(w), xml.Header+string(text)+"\n")
	}
	return err
}

// explain puts each broken rule, by its name in the JSON, and its witness in the
// message, which is all that some CI pages show.
func (p *junitProblem) explain(res Result) {
	var rules, witnesses []string
	for _, rule := range scenarios.Rules() {
		if witness, ok := res.Witnesses[rule]; ok && !slices.Contains(res.Allowed, rule) {
			rules, witnesses = append(rules, string(rule)), append(witnesses, string(rule)+": "+witness.Detail)
		}
	}
	if p.Text = strings.TrimSpace(strings.Join(slices.Concat(sentences(res), itemLines(res), []string{res.command()}), "\n")); rules != nil {
		p.Type, p.Message = strings.Join(rules, ","), strings.Join(witnesses, ". ")
	}
}
