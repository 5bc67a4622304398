package app

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"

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
	summary, err := tryOrderings(ctx, cfg, subject, explorer, keys, out)
	if err != nil {
		return nil, err
	}
	l := lesson.New(subject, summary)
	l.Server, l.Embedded = info.Server, info.Embedded
	return l, nil
}

func tryOrderings(ctx context.Context, cfg *cli.Explain, subject lesson.Subject, explorer *explore.Explorer, keys io.Reader, out console.Console) (s explore.Summary, err error) {
	if !subject.Chosen {
		var tried atomic.Int64
		defer out.Progress(func() string { return fmt.Sprintf("%d orderings, of at most %d", tried.Load(), cfg.MaxOrderings) })()
		return explorer.Search(ctx, int(cfg.MaxOrderings), func(n int) { tried.Store(int64(n)) })
	}
	tried, err := explorer.Try(ctx, cfg.Order)
	if err == nil && cfg.Step {
		tried, err = lesson.Stepper{Subject: subject, Explorer: explorer, Keys: keys, Screen: out.Out}.Walk(ctx, tried, len(cfg.Order))
	}
	if err == nil {
		s.Add(tried)
	}
	return s, err
}
