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
	series, random := results.NewSeries(facts), rand.New(rand.NewPCG(uint64(r.suite.Seed), 2))

	var sales atomic.Int64
	deadline := time.Now().Add(r.Hunt)
	defer r.Console.Progress(func() string {
		return fmt.Sprintf("%s: %s sales, %v left", facts.FullName(), humanize.Comma(sales.Load()), max(time.Until(deadline), 0).Round(time.Second))
	})()

	// Each sale is an ordinary one, with a load of its own and nothing to show.
	run, suite, quiet := *r.Run, *r.suite, *r
	quiet.Run, quiet.suite, quiet.Console = &run, &suite, console.Console{Out: r.Console.Out}
	suite.History = ""

	owner := &sale.Owner{Target: r.target, Run: &run, Job: job, Hurried: true}

	var claims []results.Sent
	var latency time.Duration
	for number := 0; number == 0 || time.Now().Before(deadline) && !series.Stopped() && !series.Hopeless(); number++ {
		run.Load = shapes.Next(random)
		facts.Sale, facts.Concurrency, facts.Clicks, facts.PlannedClaims = target.NewID(), run.Concurrency, run.Clicks, run.Claims
		s := &round{runner: &quiet, owner: owner, number: number, log: series.NewHuntedLog(facts), kept: claims[:0], keeps: true}
		if random.IntN(4) == 0 { // one claim's check may have to meet a later part of another
			s.spread = latency
		}

		s.hold(ctx)
		sales.Add(1)
		claims, latency = s.kept, shortest(s.kept)
		broke := series.AddHunted(s.log, claims)
		if broke {
			suite.History = r.suite.History
			s.saveKept(series)
			break
		}
	}
	r.badInput = quiet.badInput
	return series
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

// saveKept writes the history of a sale that has ended, if one is wanted.
func (r *round) saveKept(series *results.Series) {
	r.number = 0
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
