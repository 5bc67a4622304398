package builtin

import (
	"slices"
	"strings"

	"seckill/internal/intercept/explore"
	"seckill/internal/store/drivers"
	"seckill/report"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// Annotate adds what the catalogue knows to the result of a built-in strategy that broke.
// Demanded is what the user said to expect, or empty.
func Annotate(res *report.Result, demanded scenarios.Expect) {
	e, builtIn := catalogue.Find(res.Scenario, res.Backend, res.Strategy)
	if !builtIn || res.Status != scenarios.Broken {
		return
	}
	crashed := e.Under([]scenarios.Fault{scenarios.Crash})
	if demanded == "" && crashed.UndoneBy != "" && cutShort(*res) {
		res.Expect = scenarios.Racy
		res.Notes = append(res.Notes, "It is not meant to survive a claim that is cut short: "+crashed.Why+".")
	}
	res.Explain = explainCommand(e, res.Settings)
}

// cutShort reports whether claims that a time-out or an interruption ended half-way can explain how a safe strategy broke.
func cutShort(res report.Result) bool {
	grantedTooMuch := slices.ContainsFunc([]scenarios.Rule{scenarios.Oversells, scenarios.DoubleGrants, scenarios.LostGrants},
		func(rule scenarios.Rule) bool { _, broken := res.Witnesses[rule]; return broken })
	return res.Expect == scenarios.Safe && res.Outcomes[scenarios.Unknown] > 0 && !grantedTooMuch
}

// explainCommand is empty if no ordering can show what broke the strategy. In none does a lock expire.
func explainCommand(e catalogue.Entry, under report.Settings) string {
	faults := slices.DeleteFunc(slices.Clone(explore.Faults), func(f scenarios.Fault) bool {
		return !slices.ContainsFunc(under.Faults, func(asked string) bool { return strings.HasPrefix(asked, string(f)) })
	})
	hazards := slices.Clone(faults)
	if len(faults) > 0 && under.Retries > 0 {
		hazards = append(hazards, scenarios.Retries)
	}
	if !drivers.Of(e.Backend).Explainable || e.Needs.Lock || e.Under(hazards).Expect == scenarios.Safe {
		return ""
	}
	return e.Explain() + catalogue.FaultFlags(faults, under.Retries)
}
