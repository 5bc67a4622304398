package seckilltest

import (
	"context"
	"fmt"

	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// functions is a Sale's, as a session calls them.
type functions struct {
	sale  Sale
	waves *waves
}

func (s Sale) open(_ *spec.Run, load store.Load, _ console.Console) (*target.Target, error) {
	f := functions{sale: s, waves: &waves{clients: load.Clients}}
	session := target.NewSession(f.Claim, f.Audit)
	session.Inspect, session.MayWriteLate = f.Inspect, true
	if s.Setup != nil {
		session.Setup = s.Setup
	}
	return &target.Target{
		Reach: func(context.Context, spec.Job) (target.Info, error) {
			return target.Info{Server: "in this process"}, nil
		},
		Join:  func(context.Context, spec.Job, scenarios.Sale) (*target.Session, error) { return session, nil },
		Close: func() {},
	}, nil
}

func (f functions) Claim(ctx context.Context, c scenarios.Claim) (load.Answer, error) {
	f.waves.enter()
	defer f.waves.leave()

	outcome, err := f.sale.Claim(ctx, c)
	if outcome > scenarios.Refused {
		return load.Answer{}, fmt.Errorf("the claim returned %v, which is no outcome", outcome)
	}
	if outcome == scenarios.Granted && err == nil {
		return f.granted(ctx, c), nil
	}
	return load.Answer{Outcome: outcome}, err
}

func (f functions) Audit(ctx context.Context) (scenarios.Audit, error) {
	if f.sale.Audit == nil {
		return scenarios.Audit{}, fmt.Errorf("%w; give the Sale an Audit", target.ErrNoAudit)
	}
	return f.sale.Audit(ctx)
}
