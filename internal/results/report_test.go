package results

import (
	"testing"

	"seckill/internal/judge"
	"seckill/report"
	"seckill/scenarios"
)

func TestConclude(t *testing.T) {
	result := func(backend scenarios.Backend, name string, expect scenarios.Expect, status scenarios.Status, unhealthy bool) report.Result {
		return report.Result{Subject: report.Subject{Scenario: scenarios.Stock, Backend: backend, Strategy: name}, Settings: report.Settings{Expect: expect}, Status: status, Unhealthy: unhealthy}
	}
	var (
		caught  = result("redis", "naive", scenarios.Racy, scenarios.Broken, false)
		missed  = result("redis", "naive", scenarios.Racy, scenarios.Held, false)
		sick    = result("redis", "naive", scenarios.Racy, scenarios.Broken, true)
		held    = result("redis", "atomic", scenarios.Safe, scenarios.Held, false)
		broke   = result("mongo", "atomic", scenarios.Safe, scenarios.Broken, true)
		unclear = result("redis", "lock", scenarios.Safe, scenarios.Inconclusive, false)
		serial  = unclear
		wanted  = missed
	)
	serial.SerialControl, wanted.MustBreak = true, true
	at := func(c int, res report.Result) report.Result { res.Sweep = c; return res }
	in := func(run string, res report.Result) report.Result { res.Run, res.Backend = run, "http"; return res }
	paced := func(p report.Pacing) []report.Result {
		res := held
		res.Claims, res.Pacing = 100, &p
		return []report.Result{res}
	}
	for _, c := range []struct {
		results []report.Result
		policy  judge.Policy
		want    string
	}{
		{[]report.Result{caught, held}, judge.Policy{}, "pass: naive broke, as expected; atomic held"},
		{[]report.Result{missed}, judge.Policy{}, "pass: naive held this time, though racy"},
		{[]report.Result{wanted}, judge.Policy{}, "fail: naive did not break, despite --expect=racy"},
		{[]report.Result{sick, held}, judge.Policy{}, "inconclusive: naive broke, but in an unhealthy run; atomic held"},
		{[]report.Result{held, unclear, broke}, judge.Policy{}, "fail: mongo atomic broke; lock could not be judged; redis atomic held"},
		{[]report.Result{held}, judge.Policy{Interrupted: true}, "inconclusive: the run was interrupted; atomic held"},
		{[]report.Result{serial}, judge.Policy{}, "pass: lock kept the rules as a serial control, where no race can show"},
		{[]report.Result{serial}, judge.Policy{Strict: true}, "inconclusive: lock ran as a serial control, which --strict does not accept"},
		{[]report.Result{at(2, missed), at(9, caught), at(50, caught)}, judge.Policy{}, "pass: naive broke, as expected (from c=9)"},
		{[]report.Result{at(2, held), at(9, held), at(2, broke)}, judge.Policy{}, "fail: mongo atomic broke (at c=2); redis atomic held"},
		{paced(report.Pacing{Unsent: 1}), judge.Policy{}, "pass: atomic held; atomic left claims unsent"},
		{paced(report.Pacing{Late: 2}), judge.Policy{}, "pass: atomic held; seckill itself could not keep the schedule"},
		{paced(report.Pacing{Unsent: 9, UnsentLate: 9}), judge.Policy{}, "pass: atomic held; atomic left claims unsent; seckill itself could not keep the schedule"},
		{
			[]report.Result{in("items", broke), in("seats", held), in("cancel and buy", broke)}, judge.Policy{},
			`fail: the runs "items" and "cancel and buy" broke; the run "seats" held`,
		},
		{
			[]report.Result{in("peak", caught), in("peak", broke), in("night", held)}, judge.Policy{},
			`fail: atomic in "peak" broke; naive broke, as expected; the run "night" held`,
		},
		{[]report.Result{in("items", held), in("seats", held)}, judge.Policy{}, "pass: atomic held"},
		{nil, judge.Policy{}, "inconclusive: nothing was run"},
	} {
		builder := NewBuilder()
		builder.report.Results = c.results
		r := builder.Conclude(c.policy, nil)
		if got := string(r.Verdict) + ": " + r.Headline; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
