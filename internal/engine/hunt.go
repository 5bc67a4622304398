package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"seckill/internal/redact"
	"seckill/internal/results"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	"seckill/internal/traffic/plan"
)

// hunt holds small sales one after another, until one breaks or the time is up.
func (r *runner) hunt(ctx context.Context, job spec.Job, facts sale.Facts) *results.Series {
	shapes := plan.Hunt{Load: r.Load, Rules: r.Rules(job), MostUsers: r.Users()}
	if r.VariesClicks {
		shapes.Clicks, facts.Clicks = 0, 0
	}
	h := r.newHunter(*r.Run, job, facts)

	var sales atomic.Int64
	deadline := time.Now().Add(r.Hunt)
	defer r.Console.Progress(func() string {
		return fmt.Sprintf("%s: %s sales, %v left", facts.FullName(), humanize.Comma(sales.Load()), max(time.Until(deadline), 0).Round(time.Second))
	})()

	for sales.Load() == 0 || time.Now().Before(deadline) && h.canGoOn() {
		h.Load = shapes.Next(h.random)
		facts.Concurrency, facts.Clicks, facts.PlannedClaims = h.Concurrency, h.Clicks, h.Claims
		last, broke := h.holdOne(ctx, facts)
		sales.Add(1)
		if broke {
			last.saveKept(r.suite.History, 0, h.series)
			break
		}
	}
	r.badInput = h.badInput
	return h.series
}

// hunter holds a hunt's sales. Each is an ordinary one, with nothing to show and no history.
type hunter struct {
	runner
	owner  *sale.Owner
	series *results.Series
	random *rand.Rand

	sales  int
	claims []results.Sent // of the last
}

func (r *runner) newHunter(run spec.Run, job spec.Job, facts sale.Facts) *hunter {
	suite := *r.suite
	suite.History = ""
	h := &hunter{
		runner: runner{Engine: r.Engine, Run: &run, suite: &suite, target: r.target},
		owner:  &sale.Owner{Target: r.target, Run: &run, Job: job, Hurried: true},
		series: results.NewSeries(facts), random: rand.New(rand.NewPCG(uint64(suite.Seed), 2)),
	}
	h.Console = console.Console{Out: r.Console.Out}
	return h
}

func (h *hunter) canGoOn() bool { return !h.series.Stopped() && !h.series.Hopeless() }

func (h *hunter) holdOne(ctx context.Context, facts sale.Facts) (_ *round, broke bool) {
	facts.Sale = target.NewID()
	s := &round{runner: &h.runner, owner: h.owner, number: h.sales, log: h.series.NewHuntedLog(facts), keeps: true}
	if h.random.IntN(4) == 0 { // one claim's check may have to meet a later part of another
		s.spread = shortest(h.claims)
	}
	s.kept = h.claims[:0]

	s.hold(ctx)
	h.sales, h.claims = h.sales+1, s.kept
	return s, h.series.AddHunted(s.log, s.kept)
}

// shortest is the least that a claim took.
func shortest(claims []results.Sent) (least time.Duration) {
	for i, claim := range claims {
		if took := claim.End - claim.Start - claim.Lead; i == 0 || took < least {
			least = took
		}
	}
	return least
}

// saveKept writes the history of a sale that has ended, as the round after so many, unless the folder is empty.
func (r *round) saveKept(folder string, after int, series *results.Series) {
	r.suite.History, r.number = folder, after
	err := r.beginHistory()
	for _, claim := range r.kept {
		r.record(claim.Cancels, claim.Record)
	}
	if r.history != nil {
		err = r.history.End(r.log)
	}
	if err != nil {
		series.NoteFailure(redact.Excerpt(err.Error()))
	}
}
