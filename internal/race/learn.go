package race

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/internal/sale"
)

// mostLongerWaits is how often observations are put off further, to see if the serial runs then repeat.
const mostLongerWaits = 2

// errUnsteady ends a pair whose serial runs do not repeat.
var errUnsteady = errors.New("the serial runs do not repeat")

// firsts is the side that goes first in each serial order.
func (p *pair) firsts() []int {
	if p.participants.IsTwice() {
		return []int{0}
	}
	return []int{0, 1}
}

// measure finds out how long the state goes on changing after the replies, and then learns the serial orders.
func (p *pair) measure(ctx context.Context) error {
	if err := p.watchIdle(ctx, max(glance, p.longestWait())); err != nil {
		return err
	}
	if err := p.watchOrders(ctx, watchFor); err != nil {
		return err
	}
	if p.model.changes(0) && p.model.changes(1) || p.participants.HasWait() {
		return nil
	}
	return p.watchOrders(ctx, sale.QuietFor) // the work of one may be in a slow queue
}

// watchOrders runs each order once, and watches it. Those runs count as repeats if nothing came late.
func (p *pair) watchOrders(ctx context.Context, quiet time.Duration) error {
	p.serial = make([][]*trial, len(p.firsts()))
	isOutdated := false
	for _, first := range p.firsts() {
		t, err := p.runInOrder(ctx, first, quiet)
		if err != nil {
			return err
		}
		isNews, err := p.noteChanges(ctx, t)
		if err != nil {
			return err
		}
		p.serial[first], isOutdated = []*trial{t}, isOutdated || isNews
	}
	if isOutdated {
		return p.learnAfresh(ctx)
	}
	return p.repeat(ctx, 2)
}

// learnAfresh forgets the serial runs, which were observed too early.
func (p *pair) learnAfresh(ctx context.Context) error {
	const slow = 250 * time.Millisecond
	p.serial = make([][]*trial, len(p.firsts()))
	if p.settle() > slow {
		return p.repeat(ctx, 2)
	}
	return p.repeat(ctx, 3)
}

// repeat runs each order some more times, and learns from all the runs so far.
func (p *pair) repeat(ctx context.Context, times int) error {
	for range times {
		if err := p.runOrders(ctx); err != nil {
			return err
		}
	}
	for i, observer := range p.Observers {
		if !p.observerWorks[i] {
			return fmt.Errorf("%s failed: its reply is never 2xx, but %s", observer.Name, p.observerSaid[i])
		}
	}

	p.model = learn(p.participants, p.serial, p.known)
	p.varied = p.model.filter.Unsteady
	switch {
	case len(p.varied) == 0:
		return nil
	case p.longerWaits < mostLongerWaits && p.late < watchFor: // a write may be later in some sales than it was when it was measured
		p.longerWaits++
		p.late = min(max(4*p.late, glance), watchFor)
		return p.learnAfresh(ctx)
	}
	return errUnsteady
}

func (p *pair) runOrders(ctx context.Context) error {
	for _, first := range p.firsts() {
		t, err := p.runInOrder(ctx, first, 0)
		if err != nil {
			return err
		}
		p.serial[first] = append(p.serial[first], t)
	}
	return nil
}

func (p *pair) runInOrder(ctx context.Context, first int, quiet time.Duration) (*trial, error) {
	return p.holdInTime(ctx, inOrder(first, quiet))
}

// holdInTime is hold, but leaves out a sale in which a timer may have fired unasked.
func (p *pair) holdInTime(ctx context.Context, steps script) (*trial, error) {
	const attempts = 5
	for range attempts {
		if t, err := p.hold(ctx, steps); err != nil || !t.overran {
			return t, err
		}
	}
	return nil, fmt.Errorf("the service's timer fires about %v after the before steps, too soon for the requests to be observed; "+
		"give it longer", (2 * p.idle.horizon).Round(time.Millisecond))
}
