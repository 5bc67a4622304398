package engine

import (
	"context"
	"io"
	"time"

	"seckill/internal/judge"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/sys/console"
	"seckill/internal/traffic/plan"
	"seckill/scenarios"
)

// A sale tests the last coupon only once, so a short hunt follows one that did not break.

const (
	confirmFor      = 2 * time.Second
	confirmContests = 100
	inVainAfter     = 10 // sales without a contest
)

// needsConfirming takes the verdict of the rounds, and the last of them with the time that it took.
func (r *runner) needsConfirming(verdict judge.Verdict, last *sale.Log, took time.Duration) bool {
	switch {
	case r.Confirm == spec.ConfirmNever || verdict.Status == scenarios.Broken:
		return false
	case verdict.Status == scenarios.Inconclusive:
		return verdict.Reason.NeedsOnlyContests()
	case r.Confirm == spec.ConfirmIfUntested:
		return false
	}

	small := r.confirmingRun(last.Terms().Rules)
	expected := took - last.Elapsed
	if latency := last.Meter.Latency(); latency != nil {
		expected += time.Duration(latency.P50*1e6) * time.Duration(small.Claims/small.Clients())
	}
	return expected < 2*confirmFor
}

// confirmingRun is a closed load from this process that only just passes the stock, with nothing made to go wrong.
func (r *runner) confirmingRun(rules spec.Rules) spec.Run {
	run := *r.Run
	run.Hunt, run.Rounds, run.Keep = confirmFor, 1, false
	run.Schedule, run.Backlog, run.Faults, run.Retries, run.Invariants = nil, 0, nil, 0, false
	run.Workers, run.Fleet = 0, nil
	run.Claims = min(run.Claims, plan.Hunt{Load: run.Load, Rules: rules}.MostClaims())
	run.Concurrency = int(min(run.Clients(), spec.DefaultConcurrency))
	return run
}

// confirm returns what the confirming sales came to, or else the one that broke. Whatever else goes wrong ends them quietly.
func (r *runner) confirm(ctx context.Context, job spec.Job, facts sale.Facts) (_ *sale.Confirmation, broken *round) {
	defer r.Console.Progress(func() string { return facts.FullName() + ": confirming with small sales" })()
	facts.Confirming, facts.Planned = true, true
	h := r.newHunter(r.confirmingRun(r.Rules(job)), job, facts)
	h.Console = console.Console{Out: io.Discard}

	var err error
	if h.target, err = r.Open(h.Run, h.ownLoad(), h.Console); err != nil {
		return nil, nil
	}
	defer h.target.Close()
	h.owner.Target = h.target
	if _, err := h.reach(ctx, job); err != nil {
		return nil, nil
	}

	var found *sale.Confirmation
	for began := time.Now(); ; {
		last, broke := h.holdOne(ctx, facts)
		if broke {
			return nil, last
		}
		if !h.canGoOn() || !wasFresh(last.log) {
			return found, nil
		}

		verdict := h.series.Verdict()
		if verdict.Contests == 0 && h.sales == inVainAfter {
			return nil, nil
		}
		found = &sale.Confirmation{Sales: int64(h.sales), Contests: verdict.Contests, Held: verdict.Held()}
		spent := time.Since(began)
		if found.Contests >= confirmContests || spent+spent/time.Duration(2*h.sales) >= confirmFor {
			return found, nil
		}
	}
}

// wasFresh is false of a sale whose reset left it sold out, or left the earlier coupons in the store.
func wasFresh(log *sale.Log) bool {
	if log.Unbegun {
		return false
	}
	found := log.Case().Found
	return found.Outcomes[scenarios.Granted]+found.Outcomes[scenarios.Queued] > 0 && found.Violations[scenarios.PhantomGrants].Count == 0
}
