package app

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize/english"

	"seckill/internal/cli"
	"seckill/internal/intercept/explore"
	"seckill/internal/lesson"
	"seckill/internal/sale"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/target/builtin"
)

// Explain is Run with chosen orderings in place of a burst. Keys is the keyboard,
// for --step. Cancelling ctx gives the lesson of what was tried by then.
func Explain(ctx context.Context, cfg *cli.Explain, keys io.Reader, out console.Console) (*lesson.Lesson, error) {
	if cfg.Service != nil {
		return explainService(ctx, cfg, keys, out)
	}
	l, err := orderStrategy(ctx, cfg, keys, out)
	if err != nil || !cfg.Entry.Lesson.Inside || ctx.Err() != nil {
		return l, err
	}
	suite := cfg.Burst()
	suite.Command += cfg.ServerFlag
	r, err := hold(ctx, suite, Open, out)
	if err != nil {
		return nil, err
	}
	l.Partial = ctx.Err() != nil
	l.AddBurst(lesson.NewBurst(suite.Command, false, r))
	return l, nil
}

func orderStrategy(ctx context.Context, cfg *cli.Explain, keys io.Reader, out console.Console) (*lesson.Lesson, error) {
	load := store.Load{Clients: len(cfg.Claimants), Timeout: explore.OrderingLimit, Dedicated: true, Gated: true, Ordered: true}
	at, info, err := builtin.OpenOne(ctx, cfg.Run, cfg.Entry, load, out)
	if err != nil {
		return nil, err
	}
	defer at.Close()

	job := cfg.Run.Jobs[0]
	cfg.Run.Retries = int(cfg.Retries)
	owner := &sale.Owner{Target: at, Run: cfg.Run, Job: job}
	defer owner.End(ctx)

	explorer := &explore.Explorer{Owner: owner, Source: explore.Hooks(owner), Users: cfg.Claimants, Faults: cfg.Faults}
	tidy := func(text string) string { return lesson.WithoutSaleID(cfg.Run.Sale(job, owner.Log.Sale))(text) }
	subject := lesson.Subject{
		Entry: cfg.Entry, Rules: cfg.Run.Rules(job), Users: cfg.Claimants, Faults: cfg.Faults, Retries: int(cfg.Retries),
		Chosen: cfg.Step || cfg.Order != nil, ServerFlag: cfg.ServerFlag, Tidy: tidy,
	}
	var summary explore.Summary
	if subject.Chosen {
		summary, err = tryChosen(ctx, cfg, subject, explorer, keys, out)
	} else {
		summary, err = searchStrategy(ctx, cfg, explorer, out)
	}
	if err != nil {
		return nil, err
	}
	l := lesson.New(subject, summary)
	l.Server, l.Embedded = info.Server, info.Embedded
	return l, nil
}

func searchStrategy(ctx context.Context, cfg *cli.Explain, explorer *explore.Explorer, out console.Console) (explore.Summary, error) {
	search, spent := explorer.Search(int(cfg.MaxOrderings)), newBudget(cfg.For)
	defer out.Progress(spent.status)()
	for {
		if err := spent.try(ctx, search); err != nil {
			return explore.Summary{}, err
		}
		if search.IsOver() || spent.isUp(ctx) {
			return search.Summary(ctx.Err() != nil), nil
		}
	}
}

// budget is the time of all the searches of one explanation.
type budget struct {
	began time.Time
	limit time.Duration

	orderings atomic.Int64
	learning  atomic.Bool
}

func newBudget(limit time.Duration) *budget { return &budget{began: time.Now(), limit: limit} }

func (b *budget) isUp(ctx context.Context) bool {
	return ctx.Err() != nil || time.Since(b.began) >= b.limit
}

func (b *budget) try(ctx context.Context, search *explore.Search) error {
	defer b.orderings.Add(1)
	return search.TryNext(ctx)
}

func (b *budget) status() string {
	doing := english.Plural(int(b.orderings.Load()), "ordering", "") + " tried"
	if b.learning.Load() {
		doing = "learning the service's commands"
	}
	return fmt.Sprintf("%s; %v of at most %v", doing, time.Since(b.began).Round(time.Second), b.limit)
}

// tryChosen tries the one ordering that the user gives, by --order or --step.
func tryChosen(ctx context.Context, cfg *cli.Explain, subject lesson.Subject, explorer *explore.Explorer, keys io.Reader, out console.Console) (s explore.Summary, err error) {
	tried, err := explorer.Try(ctx, cfg.Order)
	if err == nil && cfg.Step {
		tried, err = lesson.Stepper{Subject: subject, Explorer: explorer, Keys: keys, Screen: out.Out}.Walk(ctx, tried, len(cfg.Order))
	}
	if err == nil {
		s.Add(tried)
	}
	return s, err
}
