package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"seckill/internal/cli"
	"seckill/internal/intercept/explore"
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

// turnLength is how many orderings of one sale are tried before the next sale has its turn.
const turnLength = 10

// explainService searches the sales until one breaks. If none does, bursts follow.
func explainService(ctx context.Context, cfg *cli.Explain, keys io.Reader, out console.Console) (*lesson.Lesson, error) {
	var env httptarget.Environment
	defer env.Close()

	lessons, err := orderSales(ctx, cfg, &env, keys, out)
	if err != nil {
		return nil, env.Blame(err)
	}
	if first := lessons[0]; first.Broken > 0 || first.Partial || cfg.Step || cfg.Order != nil {
		return first, nil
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

// orderSales returns the lesson of each sale, or only that of one which broke or was interrupted.
func orderSales(ctx context.Context, cfg *cli.Explain, env *httptarget.Environment, keys io.Reader, out console.Console) ([]*lesson.Lesson, error) {
	var sales []*tinySale
	for _, search := range cfg.Service.Searches {
		at, err := env.Around(Open)(search.Run, store.Load{Clients: len(search.Claimants)}, out)
		if err != nil {
			return nil, err
		}
		defer at.Close()
		job := search.Run.Jobs[0]
		info, err := at.Reach(ctx, job)
		if err != nil {
			return nil, err
		}
		service := &proxied.Service{Owner: &sale.Owner{Target: at, Run: search.Run, Job: job, Hurried: true}, Proxy: env.Proxy}
		sales = append(sales, &tinySale{cfg: cfg, claimants: search.Claimants, service: service, server: info.Server})
	}

	spent := newBudget(cfg.For)
	stop := sync.OnceFunc(out.Progress(spent.status))
	defer stop()
	if !cfg.Step && cfg.Order == nil {
		return searchInTurns(ctx, sales, spent)
	}

	chosen := sales[0]
	if err := chosen.learn(ctx, spent); err != nil {
		return nil, err
	}
	stop()
	summary, err := tryChosen(ctx, cfg, chosen.subject(), chosen.explorer, keys, out)
	if err != nil {
		return nil, err
	}
	return []*lesson.Lesson{chosen.lessonOf(ctx, summary)}, nil
}

// searchInTurns tries the likeliest orderings of every sale before it goes deep into any.
func searchInTurns(ctx context.Context, sales []*tinySale, spent *budget) (lessons []*lesson.Lesson, _ error) {
	hasMore := func(s *tinySale) bool { return s.search == nil || !s.search.IsOver() && !spent.isUp(ctx) }
	for slices.ContainsFunc(sales, hasMore) {
		for _, s := range sales {
			for tried := 0; tried < turnLength && hasMore(s); tried++ {
				if err := s.tryNext(ctx, spent); err != nil {
					return nil, err
				}
				interrupted := ctx.Err() != nil
				if s.search.HasEndedAtBreak() || interrupted {
					l := s.lessonOf(ctx, s.search.Summary(interrupted))
					l.Partial = ctx.Err() != nil
					return []*lesson.Lesson{l}, nil //nolint:nilerr // The lesson says that it was interrupted.
				}
			}
		}
	}
	for _, s := range sales {
		lessons = append(lessons, s.lessonOf(ctx, s.search.Summary(false)))
	}
	return lessons, nil
}

// tinySale is one of those whose orderings are tried on a service.
type tinySale struct {
	cfg       *cli.Explain
	claimants []string
	service   *proxied.Service
	server    string

	explorer *explore.Explorer // once the service has been learnt
	search   *explore.Search
}

func (s *tinySale) tryNext(ctx context.Context, spent *budget) error {
	if s.search == nil {
		if err := s.learn(ctx, spent); err != nil {
			return err
		}
		s.search = s.explorer.Search(int(s.cfg.MaxOrderings))
	}
	return spent.try(ctx, s.search)
}

func (s *tinySale) subject() lesson.Subject {
	owner := s.service.Owner
	return lesson.Subject{
		Entry: catalogue.Entry{
			Scenario: owner.Job.Scenario, Backend: owner.Job.Backend, Name: owner.Job.Strategy, Expect: scenarios.Safe,
			Survives: []scenarios.Fault{},
		},
		OwnCommand: s.cfg.Service.Command,
		Own:        true, BreaksAlone: s.service.BreaksAlone, Unreached: s.service.Unreached,
		Rules: owner.Run.Rules(owner.Job), Users: s.claimants, Chosen: s.cfg.Step || s.cfg.Order != nil,
		Tidy: func(text string) string { return text }, // the service has seen to that
	}
}

func (s *tinySale) lessonOf(ctx context.Context, summary explore.Summary) *lesson.Lesson {
	summary.Shown.Study(ctx)
	l := lesson.New(s.subject(), summary)
	l.Server = s.server
	return l
}

// learn also sells the whole stock to different users. That shows which replies a granted claim can get,
// and that the set-up heeds a stock that seckill chose. Otherwise correct code would look broken.
func (s *tinySale) learn(ctx context.Context, spent *budget) error {
	spent.learning.Store(true)
	defer spent.learning.Store(false)
	explorer, tried, err := s.service.Learn(ctx, s.claimants)
	if err != nil {
		return err
	}
	s.explorer = explorer

	rules := s.service.Owner.Run.Rules(s.service.Owner.Job)
	if !rules.HasStock() || rules.SampleGrants() > cli.MostClaimants {
		return nil
	}
	users := make([]string, rules.SampleGrants()+1)
	for i := range users {
		users[i] = string(rune('A' + i))
	}
	if !slices.Equal(users, s.claimants) {
		if tried, err = s.service.OneAtATime(ctx, users, 1); err != nil {
			return err
		}
	}

	miscounted := func(rule scenarios.Rule) bool { return rule == scenarios.Oversells || rule == scenarios.Undersells }
	if !s.cfg.Service.StockIsOurs || !slices.ContainsFunc(tried.Broken(), miscounted) {
		return nil
	}
	return fmt.Errorf("with one claim at a time, the service does not sell a stock of %s as it should; "+
		"have --setup stock the sale with $SECKILL_STOCK, or give its own number as --stock if that is under 6", rules.SpellStock())
}
