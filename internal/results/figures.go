package results

import (
	"math"

	"seckill/internal/check"
	"seckill/internal/judge"
	"seckill/internal/metrics"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

func roundOf(log *sale.Log, verdict judge.Verdict) report.Round {
	encoded, _ := log.Meter.Decided.MarshalText() // it writes to memory
	round := report.Round{
		Sale: log.Sale, Status: verdict.Status, Started: log.Started,
		Figures: figures(log, verdict.Found), Grants: curve(log, verdict.Found), Histogram: string(encoded),
	}
	round.Timeline = log.Timeline.Report(log.Settings, round.Claims)
	round.Intervals = log.Timeline.Intervals(log.Elapsed)
	if log.Outage != nil {
		round.Restart = new(metrics.SpanOf(max(log.Outage.From-log.Origin, 0), max(log.Outage.To-log.Origin, 0)))
	}
	return round
}

func witnesses(verdict judge.Verdict) map[scenarios.Rule]report.Witness {
	all := map[scenarios.Rule]report.Witness{}
	for rule, r := range verdict.Rules {
		if r.Count > 0 {
			all[rule] = report.Witness{
				Round: r.Round + 1, Item: r.Item, User: r.User, Detail: r.Detail,
				Claims: append([]scenarios.Record{}, r.Claims...), Nearby: append([]scenarios.Record{}, r.Nearby...),
			}
		}
	}
	return all
}

func evidenceOf(verdict judge.Verdict) report.Evidence {
	e := report.Evidence{Contests: verdict.Contests}
	if e.Contests > 0 && verdict.Status != scenarios.Broken {
		// At this rate, so many contests would all pass only one time in 20.
		e.Bound = boundOf(e.Contests)
	}
	return e
}

func curve(log *sale.Log, found check.Findings) report.Curve {
	c := report.Curve{Millis: []float64{}, Granted: []int64{}}
	for _, step := range found.Curve {
		c.Millis, c.Granted = append(c.Millis, float64(max(step.At-log.Origin, 0))/1e6), append(c.Granted, step.Granted)
	}
	return c
}

func figures(log *sale.Log, found check.Findings) report.Figures {
	f := report.Figures{
		Claims: found.Outcomes.Total(), PeakInFlight: log.PeakInFlight, CPULimited: log.CPULimited, Counter: log.Counter, Injected: (*report.Injected)(log.Injected),
		Outcomes: map[scenarios.Outcome]int64{}, Violations: map[scenarios.Rule]*int64{},
	}
	for _, outcome := range scenarios.Outcomes() {
		// Only some services have these two, and a report without them opens in every release.
		isRare := outcome == scenarios.Refused || outcome == scenarios.Queued
		if n := found.Outcomes[outcome]; n > 0 || !isRare {
			f.Outcomes[outcome] = n
		}
	}
	for _, rule := range scenarios.Rules() {
		f.Violations[rule] = nil
		if v, checked := found.Violations[rule]; checked {
			f.Violations[rule] = &v.Count
		}
	}
	f.Units = unitsOf(log, found)
	if p := log.Pacing; p != nil {
		f.Pacing = &report.Pacing{
			Unsent: p.Unsent, UnsentLate: p.UnsentLate, PeakBacklog: p.PeakBacklog,
			Late: p.Late, SlackMS: float64(load.Slack) / 1e6, MostLateMS: float64(p.MostLate) / 1e6,
		}
	}
	if log.Drain != nil {
		f.DrainMS = new(float64(*log.Drain) / 1e6)
	}
	if t := log.Timing; t != nil {
		f.StartSkewMS, f.ClockBoundMS = new(float64(t.StartSkew)/1e6), new(float64(t.ClockBound)/1e6)
	}
	log.Meter.Fill(&f, log.Elapsed, log.Paused)
	return f
}

// unitsOf is nil where the count of grants says it all.
func unitsOf(log *sale.Log, found check.Findings) *report.Units {
	var units report.Units
	for _, item := range found.Items {
		units.Granted += item.Granted
		units.Cancelled += item.Cancelled
	}
	if log.Quantity == nil && log.Cancel == nil && units == (report.Units{Granted: found.Outcomes[scenarios.Granted]}) {
		return nil
	}
	return &units
}

func itemsOf(found check.Findings, rules spec.Rules) (items []report.Item) {
	for _, item := range found.Items {
		if item.Name == "" {
			continue
		}
		shown := report.Item{
			Name: item.Name, Claims: item.Claims, Units: report.Units{Granted: item.Granted, Cancelled: item.Cancelled},
			SoldOut: item.SoldOut, Violations: item.Violations,
		}
		if rules.HasStock() {
			shown.Stock = &item.Stock
		}
		items = append(items, shown)
	}
	return items
}

// boundOf is the rate of breaking that so many clean contests rule out, at 95%.
func boundOf(contests int64) *float64 { return new(-math.Expm1(math.Log(0.05) / float64(contests))) }
