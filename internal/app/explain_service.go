package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"seckill/internal/cli"
	"seckill/internal/intercept/explore/proxied"
	"seckill/internal/lesson"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	httptarget "seckill/internal/target/http"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// explainService runs each search until one breaks. If none does, bursts follow.
func explainService(ctx context.Context, cfg *cli.Explain, keys io.Reader, out console.Console) (*lesson.Lesson, error) {
	var env httptarget.Environment
	defer env.Close()

	var lessons []*lesson.Lesson
	for _, search := range cfg.Service.Searches {
		l, err := orderService(ctx, cfg, search, &env, keys, out)
		if err != nil {
			return nil, env.Blame(err)
		}
		if l.Broken > 0 || l.Partial || cfg.Step || cfg.Order != nil {
			return l, nil
		}
		lessons = append(lessons, l)
	}

	l := lesson.Together(lessons)
	largest := slices.MaxFunc(cfg.Service.Searches, func(a, b cli.Search) int { return cmp.Compare(a.Run.Stock, b.Run.Stock) })
	burst, err := burstService(ctx, largest.Burst, &env, out)
	if err != nil {
		return nil, err
	}
	l.Partial = ctx.Err() != nil
	l.AddBurst(burst)
	return l, nil
}

// burstService looks for a race that no ordering can show.
func burstService(ctx context.Context, suite *cli.Suite, env *httptarget.Environment, out console.Console) (*lesson.Burst, error) {
	r, err := hold(ctx, suite, env.Around(Open), out)
	if _, lacksInput := errors.AsType[spec.BadInput](err); lacksInput { // such as accounts, of which it needs more
		return lesson.UnsentBurst(suite.Command, true, err.Error()), nil
	}
	if err != nil {
		return nil, err
	}
	if outage := env.Proxy.Reach(context.WithoutCancel(ctx)); outage != nil {
		return lesson.CutShortBurst(suite.Command, outage), nil
	}
	return lesson.NewBurst(suite.Command, true, r), nil
}

func orderService(ctx context.Context, cfg *cli.Explain, search cli.Search, env *httptarget.Environment, keys io.Reader, out console.Console) (*lesson.Lesson, error) {
	job := search.Run.Jobs[0]
	at, err := env.Around(Open)(search.Run, store.Load{Clients: len(search.Claimants)}, out)
	if err != nil {
		return nil, err
	}
	defer at.Close()
	info, err := at.Reach(ctx, job)
	if err != nil {
		return nil, err
	}

	service := &proxied.Service{Owner: &sale.Owner{Target: at, Run: search.Run, Job: job, Hurried: true}, Proxy: env.Proxy}
	stop := out.Progress(func() string { return "learning the service's commands" })
	explorer, solo, err := service.Learn(ctx, search.Claimants)
	if err == nil && cfg.Service.StockIsOurs {
		err = checkStock(ctx, service)
	}
	stop()
	if err != nil {
		return nil, err
	}

	subject := lesson.Subject{
		Entry: catalogue.Entry{
			Scenario: job.Scenario, Backend: job.Backend, Name: job.Strategy, Expect: scenarios.Safe,
			Survives: []scenarios.Fault{},
		},
		OwnCommand: cfg.Service.Command,
		Own:        true, BreaksAlone: len(solo.Broken()) > 0, Unreached: service.Unreached,
		Rules: search.Run.Rules(job), Users: search.Claimants, Chosen: cfg.Step || cfg.Order != nil,
		Tidy: func(text string) string { return text }, // the service has seen to that
	}
	summary, err := tryOrderings(ctx, cfg, subject, explorer, keys, out)
	if _, isBadOrder := errors.AsType[spec.BadInput](err); err != nil && (summary.Broken == 0 || isBadOrder) {
		return nil, err
	}
	summary.Failure = err // a break stands, whatever came after it
	l := lesson.New(subject, summary)
	l.Server = info.Server
	return l, nil
}

// checkStock makes sure that the set-up heeds the stock that seckill chose. Otherwise correct code would look broken.
func checkStock(ctx context.Context, service *proxied.Service) error {
	rules := service.Owner.Run.Rules(service.Owner.Job)
	if !rules.HasStock() {
		return nil
	}
	users := make([]string, rules.SampleGrants()+1)
	for i := range users {
		users[i] = string(rune('A' + i))
	}
	tried, err := service.OneAtATime(ctx, users, 1)
	if err != nil {
		return err
	}

	miscounted := func(rule scenarios.Rule) bool { return rule == scenarios.Oversells || rule == scenarios.Undersells }
	if !slices.ContainsFunc(tried.Broken(), miscounted) {
		return nil
	}
	return fmt.Errorf("with one claim at a time, the service does not sell a stock of %s as it should; "+
		"have --setup stock the sale with $SECKILL_STOCK, or give its own number as --stock if that is under 6", rules.SpellStock())
}
