package advice

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"seckill/internal/judge"
	"seckill/report"
)

var summaries = map[judge.Ground]string{
	judge.Broke:             "broke",
	judge.BrokeAsExpected:   "broke, as expected",
	judge.BrokeUnhealthy:    "broke, but in an unhealthy run",
	judge.Unhealthy:         "had an unhealthy run",
	judge.DidNotBreak:       "did not break, despite --expect=racy",
	judge.SerialControl:     "kept the rules as a serial control, where no race can show",
	judge.NotJudged:         "could not be judged",
	judge.HeldButForAllowed: "held, but for allowed violations",
	judge.HeldAsExpected:    "held",
	judge.HeldThoughRacy:    "held this time, though racy",

	judge.RunInterrupted: "the run was interrupted",
	judge.NothingRun:     "nothing was run",
	judge.EmbeddedServer: "{strict} does not accept an embedded server",
	judge.NotRun:         "could not be run",
	judge.ClaimsUnsent:   "left claims unsent",
	judge.OffSchedule:    "seckill itself could not keep the schedule",
}

// refusedByStrict has the summaries of what passes without --strict.
var refusedByStrict = map[judge.Ground]string{
	judge.SerialControl: "ran as a serial control",
	judge.ClaimsUnsent:  "left claims unsent",
}

var gateNames = map[judge.Ground]string{
	judge.RunInterrupted: "finished", judge.NothingRun: "started", judge.EmbeddedServer: "real servers",
	judge.ClaimsUnsent: "all sent", judge.OffSchedule: "on time",
}

// Gates words the gates that the judge found for a report.
func (a Advisor) Gates(judged []judge.Gate, r *report.Report, policy judge.Policy) (gates []report.Gate) {
	for _, j := range judged {
		g := report.Gate{Kind: report.RunGate, Name: gateNames[j.Ground], Verdict: j.Verdict, Summary: a.summary(j)}
		switch {
		case j.Skipped != nil:
			g.Subject, g.Detail = j.Skipped.Subject, j.Skipped.Reason
			if len(r.Results) == 0 || policy.Interrupted { // that says it all
				g.Summary = ""
			}
		case j.Ground == judge.ClaimsUnsent:
			unsent := j.Result.Unsent()
			g.Subject, g.Detail = j.Result.Subject, fmt.Sprintf("%d of %d arrivals were never sent", unsent, unsent+j.Result.Claims)
		case j.Result != nil:
			g.Subject, g.Kind, g.Detail = j.Result.Subject, report.RulesGate, j.Result.Reason
		}
		gates = append(gates, g)
	}
	return gates
}

func (a Advisor) summary(g judge.Gate) string {
	isHunt := g.Result != nil && g.Result.Evidence.Sales > 0
	switch {
	case g.Verdict != report.Pass && refusedByStrict[g.Ground] != "":
		return a.Sprintf("%s, which {strict} does not accept", refusedByStrict[g.Ground])
	case isHunt && g.Ground == judge.Broke:
		return "broke in sale " + humanize.Comma(g.Result.Evidence.Sales)
	case isHunt && g.Ground == judge.HeldAsExpected:
		return "held in " + g.Result.Evidence.Describe(g.Result.Scenario)
	}
	return a.Fill(summaries[g.Ground])
}

// RunNotes is the remarks on a whole report.
func (a Advisor) RunNotes(results []report.Result) (notes []string) {
	var unreached []int
	var limited []string
	for _, res := range results {
		if res.CPULimited {
			limited = append(limited, res.FullName())
		}
		if int64(res.Sweep) > res.PlannedClaims {
			unreached = append(unreached, res.Sweep)
		}
	}
	if unreached != nil {
		notes = append(notes, a.Sprintf("{c}=%s is more than the number of claims, so that many were never in flight; raise {claims}.", commaList(distinct(unreached))))
	}
	if limited != nil {
		notes = append(notes, cpuNote(limited, len(results)))
	}
	return notes
}

func cpuNote(limited []string, results int) string {
	const mostNamed = 3
	which := "this run"
	if len(limited) < results {
		if len(limited) > mostNamed {
			limited = append(limited[:mostNamed-1], fmt.Sprint(len(limited)-mostNamed+1, " more"))
		}
		which = english.WordSeries(limited, "and")
	}
	return "seckill's own CPU limited " + which + ", so the latencies and the rate are partly its own; " +
		"give it more cores, or other machines with --workers and --image."
}
