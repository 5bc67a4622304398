// Package advice has every sentence about a result. It makes them from the judge's
// typed reasons and from the figures, and never reads one back.
package advice

import (
	"strings"

	"seckill/internal/judge"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/report"
	"seckill/scenarios"
)

// fewContests is where the bound comes down to 3%.
const fewContests = 100

// Advisor words results for one reader. The zero value speaks of flags, and suggests no command.
type Advisor struct {
	spec.Names

	// For the user's own code, Hunt is how to get more evidence, and ExplainCommand shows how it breaks.
	Hunt           Hunt
	ExplainCommand string
}

// Hunt is how to get more evidence on a run of the user's own code.
type Hunt struct {
	Command string // may be empty
	Advice  string // ends a sentence
}

// Series is one strategy's sales, added up and judged.
type Series struct {
	*sale.Log
	judge.Verdict
	Sales   int
	LeftOut int64 // of a hunt's sales, for a request from before their reset
}

// subject is a series, and whom it is worded for.
type subject struct {
	Advisor
	Series
	res *report.Result
}

// Explain adds its sentences to a result that has its status and figures.
func (a Advisor) Explain(res *report.Result, series Series) {
	s := subject{a, series, res}
	res.Reason, res.Notes = s.reason(), s.notes()
	switch {
	case !s.Own:
	case s.Reason == judge.GuessedReplies:
		for _, doubt := range s.Guess.Doubts {
			res.SuggestedFlags = strings.TrimSpace(res.SuggestedFlags + " " + Flags(doubt.IfSo...))
		}
	case res.Status == scenarios.Broken && a.ExplainCommand != "":
		res.Explain = a.ExplainCommand
		res.Notes = append(res.Notes, "To see which queries crossed, point the service at the port of --proxy in place of its database.")
	case res.Status == scenarios.Held && a.Hunt.Advice != "" && res.Evidence.Sales == 0 && res.Evidence.Contests < fewContests:
		contests := report.Evidence{Contests: res.Evidence.Contests}.Describe(res.Scenario)
		res.Evidence.Advice = a.Sprintf("It held in %s, too few to rule out a rare race; %s", contests, a.Hunt.Advice)
		res.Evidence.Hunt = a.Hunt.Command
	}
}
