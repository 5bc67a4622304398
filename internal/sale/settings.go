package sale

import (
	"cmp"

	"seckill/internal/spec"
	"seckill/report"
	"seckill/scenarios"
)

// settingsOf is what a job runs with, as a report gives it.
func settingsOf(run *spec.Run, job spec.Job) report.Settings {
	s := report.Settings{
		Expect: cmp.Or(run.Expect, job.Expect), Stock: run.Rules(job).StockOrNil(),
		Concurrency: run.Concurrency, Connections: "dedicated", Clicks: run.Clicks,
		PlannedClaims: run.Claims, PlannedRounds: run.Rounds, TimeoutMS: float64(run.Timeout) / 1e6,
		Schedule: scheduleOf(run.Load), Workers: run.Workers, Faults: []string{}, Retries: run.Retries,
	}
	for _, fault := range run.Faults {
		s.Faults = append(s.Faults, fault.String())
	}

	setRich(&s, run.Rich)

	if job.Shared {
		s.Connections = "shared"
	}
	if job.Durable && (run.Durability != spec.NoDurability || run.Faults.Has(scenarios.Restart)) {
		s.Durability = string(run.Durability)
	}
	if job.Locks && run.LockTTL != scenarios.DefaultLockTTL {
		s.LockTTLMS = float64(run.LockTTL) / 1e6
	}
	return s
}

func scheduleOf(load spec.Load) *report.Schedule {
	if load.Schedule == nil {
		return nil
	}
	s := &report.Schedule{Arrivals: "even", Backlog: load.Backlog}
	if load.Schedule.Poisson {
		s.Arrivals = "poisson"
	}
	for _, stage := range load.Schedule.Stages {
		s.Stages = append(s.Stages, report.Stage{Seconds: stage.Length.Seconds(), From: stage.From, To: stage.To})
	}
	return s
}

// setRich leaves out what a plain sale has too, so that its report reads as it always has.
func setRich(s *report.Settings, rich spec.Rich) {
	s.StockByItem, s.Unique, s.Invariants = rich.Items, rich.Unique, rich.Invariants
	s.GrantedUnits = rich.Partial
	if rich.Allowance() > 1 {
		s.Limit = rich.Limit
	}
	if rich.Units().Most > 1 {
		s.Quantity = new(report.Quantity(rich.Quantity))
	}
	if rich.Cancels() {
		s.Cancel = new(report.Cancel(rich.Cancel))
	}
}

func richOf(s report.Settings) spec.Rich {
	return spec.Rich{
		Items: s.StockByItem, Limit: s.Limit, Unique: s.Unique, Partial: s.GrantedUnits, Invariants: s.Invariants,
		Quantity: spec.Range(*cmp.Or(s.Quantity, &report.Quantity{})), Cancel: spec.Cancelling(*cmp.Or(s.Cancel, &report.Cancel{})),
	}
}
