package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"seckill/internal/cli"
	"seckill/internal/intercept/explore/proxied"
	"seckill/internal/lesson"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	httptarget "seckill/internal/target/http"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// explainService runs each search until one breaks. If none does, bursts follow.
func explainService(ctx context.Context, cfg *cli.Explain, keys io.Reader, out console.Console) (*lesson.Lesson, error) {
	var rig httptarget.Rig
	defer rig.Close()

	var lessons []*lesson.Lesson
	for _, search := range cfg.Service.Searches {
		l, err := orderService(ctx, cfg, search, &rig, keys, out)
		if err != nil {
			return nil, rig.Blame(err)
		}
		if l.Broken > 0 || l.Partial || cfg.Step || cfg.Order != nil {
			return l, nil
		}
		lessons = append(lessons, l)
	}

	l := lesson.Together(lessons)
	largest := slices.MaxFunc(cfg.Service.Searches, func(a, b cli.Search) int { return cmp.Compare(a.Run.Stock, b.Run.Stock) })
	return l, burstService(ctx, l, largest.Burst, rig.Around(Open), out)
}

// burstService accuses a service of a lost grant only if that is still lost after a wait.
func burstService(ctx context.Context, l *lesson.Lesson, suite *cli.Suite, open target.Opener, out console.Console) error {
	err := addBurst(ctx, l, suite, open, out)
	if _, lacksInput := errors.AsType[spec.BadInput](err); lacksInput { // such as accounts, of which it needs more
		l.Burst = &lesson.Burst{Command: suite.Command, Status: scenarios.Inconclusive, Own: true}
		return nil
	}
	if err != nil || !proxied.OnlyLacksWrites(l.Burst.Rules) {
		return err
	}

	run := suite.Runs[0]
	run.Settle, run.Hunt = run.Settle+time.Second, 3*time.Second
	err = addBurst(ctx, l, suite, open, out)
	if l.Burst.Status != scenarios.Broken {
		l.Burst.Status = scenarios.Inconclusive
		l.Notes = append(l.Notes, "One audit was behind the replies. If the service writes late, give --settle.")
	}
	return err
}

func orderService(ctx context.Context, cfg *cli.Explain, search cli.Search, rig *httptarget.Rig, keys io.Reader, out console.Console) (*lesson.Lesson, error) {
	job := search.Run.Jobs[0]
	at, err := rig.Around(Open)(search.Run, store.Load{Clients: len(search.Claimants)}, out)
	if err != nil {
		return nil, err
	}
	defer at.Close()
	info, err := at.Reach(ctx, job)
	if err != nil {
		return nil, err
	}

	service := &proxied.Service{Target: at, Run: search.Run, Proxy: rig.Proxy}
	stop := out.Progress(func() string { return "learning the service's commands" })
	table, solo, err := service.Learn(ctx, search.Claimants)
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
		Own:        true, BreaksAlone: len(solo.Broken()) > 0, Unscheduled: service.Unscheduled(),
		Rules: search.Run.Rules(job), Users: search.Claimants, Chosen: cfg.Step || cfg.Order != nil,
		Tidy: func(text string) string { return text }, // the service has seen to that
	}
	survey, err := survey(ctx, cfg, subject, table, keys, out)
	if _, isBadOrder := errors.AsType[spec.BadInput](err); err != nil && (survey.Broken == 0 || isBadOrder) {
		return nil, err
	}
	if settle := service.Settle(); settle > search.Run.Settle && search.Run.Service.Audit != "" {
		search.Burst.Runs[0].Settle = settle
		search.Burst.Command += " --settle=" + settle.String()
	}
	survey.Trouble = err // a break stands, whatever came after it
	l := lesson.New(subject, survey)
	l.Server = info.Server
	return l, nil
}

// checkStock makes sure that the set-up heeds the stock that seckill chose. Otherwise correct code would look broken.
func checkStock(ctx context.Context, service *proxied.Service) error {
	rules := service.Run.Rules(service.Run.Jobs[0])
	if !rules.HasStock() {
		return nil
	}
	users := make([]string, rules.SampleGrants()+1)
	for i := range users {
		users[i] = string(rune('A' + i))
	}
	play, err := service.OneAtATime(ctx, users, 1)
	if err != nil {
		return err
	}

	miscounted := func(rule scenarios.Rule) bool { return rule == scenarios.Oversells || rule == scenarios.Undersells }
	if !slices.ContainsFunc(play.Broken(), miscounted) {
		return nil
	}
	return fmt.Errorf("with one claim at a time, the service does not sell a stock of %s as it should; "+
		"have --setup stock the sale with $SECKILL_STOCK, or give its own number as --stock if that is under 6", rules.SpellStock())
}
