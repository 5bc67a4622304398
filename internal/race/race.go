package race

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/dustin/go-humanize"

	"seckill/internal/check"
	"seckill/internal/metrics"
	"seckill/internal/race/state"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	"seckill/report"
)

// Run races a run's pairs in their order, until ctx is cancelled. The only error is bad input.
func Run(ctx context.Context, run *spec.Run, seed int64, open target.Opener, out console.Console) (pairs []report.Pair, err error) {
	at, err := open(run, store.Load{Clients: run.Concurrency, Timeout: run.Timeout, Dedicated: true}, out)
	if err != nil {
		return nil, err
	}
	defer at.Close()
	s := &shop{
		Race: run.Service.Race, owner: &sale.Owner{Target: at, Run: run, Job: run.Jobs[0]}, meter: metrics.NewMeter(),
		random: rand.New(rand.NewPCG(uint64(seed), 3)), //nolint:gosec // offsets need only be repeatable
	}
	s.known = state.Known{Ignore: s.Ignore, Restless: map[state.Column]bool{}, Now: time.Now()}
	_, unreachable := at.Reach(ctx, run.Jobs[0])

	for i, participants := range s.Pairs {
		p := newPair(s, participants)
		stop := out.Progress(func() string {
			return fmt.Sprintf("%s (%d of %d): %s sales", p.name(), i+1, len(s.Pairs), humanize.Comma(p.sales.Load()))
		})
		err := unreachable
		if err == nil {
			err = p.run(ctx)
		}
		stop()
		if _, isBad := errors.AsType[spec.BadInput](err); isBad {
			return nil, err
		}
		pairs = append(pairs, p.result(err, ctx.Err() != nil))
		if ctx.Err() != nil {
			break
		}
	}
	return pairs, nil
}

// shop is the service, and what the pairs have learnt of it together.
type shop struct {
	*spec.Race
	owner  *sale.Owner
	meter  *metrics.Meter // for all sales, since one takes longer to make than a sale does
	random *rand.Rand
	known  state.Known
	idle   idleness
}

// hold holds one fresh sale, and returns what happened in it.
func (p *pair) hold(ctx context.Context, steps script) (*trial, error) {
	facts := sale.FactsOf(p.owner.Run, p.owner.Job)
	facts.Sale = target.NewID()
	log := &sale.Log{Facts: facts, Tally: sale.Tally{Checker: check.NewUnder(facts.Terms()), Meter: p.meter}}
	s := &sender{pair: p, script: steps, trial: &trial{}}

	defer p.owner.End(ctx)
	p.sales.Add(1)
	err := p.owner.Hold(ctx, log, s)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return s.trial, err
}
