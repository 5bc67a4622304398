package race

import (
	"context"
	"math"
	"slices"
	"time"

	"seckill/internal/race/state"
	"seckill/internal/sale"
	"seckill/scenarios"
)

// confirm takes a try that is still not allowed once its store is quiet.
func (p *pair) confirm(ctx context.Context, t *try) error {
	p.facts.Unconfirmed = true
	enough := func() bool {
		return !p.mayBeChance(t) || p.isBeyondChance(p.sightings+1) || p.controls >= 4*p.facts.Tries
	}
	if err := p.recheck(ctx, enough); err != nil {
		return err
	}

	if p.disallowed != nil && p.model.allows(p.disallowed.trial) {
		p.disallowed, p.sightings = nil, 0
	}
	if p.model.allows(t.trial) {
		p.suspects++
		p.facts.Unconfirmed = p.disallowed != nil || p.suspects > mostSuspects
		return nil
	}
	if p.sightings == 0 {
		p.firstSeen = t.seen
	}
	p.disallowed = t
	p.sightings++

	// A late write, or a change in a figure that sales share, may be the work of another sale.
	mayBeAnothers := p.settle() > 0 || p.facts.Unanswered > 0 || p.model.allowsBut(t.trial, p.model.filter.Drifts)
	p.facts.Unconfirmed = mayBeAnothers && p.sightings == 1 || p.mayBeChance(t) && !p.isBeyondChance(p.sightings)
	p.facts.Disallowed = !p.facts.Unconfirmed
	return nil
}

// mayBeChance reports whether a try may be what the service sometimes does without contention. It may be if it is
// not two familiar successes, as when a card is declined, or if it differs only in two random values that are the same.
func (p *pair) mayBeChance(t *try) bool {
	isRepeats := func(field state.Field) bool { return field.Kind == state.Repeats }
	return !p.model.meaningOf(t.turns[0]).yes || !p.model.meaningOf(t.turns[1]).yes || p.model.allowsBut(t.trial, isRepeats)
}

// confirmErrors makes sure that the server errors of the tries come only under contention.
func (p *pair) confirmErrors(ctx context.Context) error {
	switch {
	case p.withError == nil || p.facts.Disallowed:
		return nil
	case slices.Contains(p.owner.Run.Allow, scenarios.ErrorsUnderContention):
		p.facts.Errors = p.errors
		return nil
	}
	isProven := func() bool { return p.isBeyondChance(p.errors) }
	if err := p.recheck(ctx, isProven); err != nil || !p.model.hasNewError(p.withError.trial) {
		return err
	}
	if isProven() {
		p.facts.Errors = p.errors
	} else {
		p.facts.ErrorsUnconfirmed = true
	}
	return nil
}

// isBeyondChance reports whether something that has nothing to do with contention would
// seldom have struck so many of the tries, and none of the controls.
func (p *pair) isBeyondChance(struck int64) bool {
	const seldom = 0.005
	share := float64(p.facts.Tries) / float64(p.facts.Tries+p.controls)
	return math.Pow(share, float64(struck)) <= seldom
}

// recheck runs the serial orders again, and learns from any run that the model did not foresee.
// It goes on for half a second, and then until there are enough controls or the time is up.
func (p *pair) recheck(ctx context.Context, enough func() bool) error {
	const mostSurprises = 3
	began, surprises := time.Now(), 0
	for foreseen := 0; ; {
		varied, err := p.control(ctx)
		if err != nil {
			return err
		}
		foreseen++
		if len(varied) > 0 {
			foreseen = 0
			surprises++
		}
		if surprises > mostSurprises {
			p.varied = varied
			return errUnsteady
		}

		took := time.Since(began)
		isLeastDone := foreseen >= 2 && took > 500*time.Millisecond || foreseen >= 1 && p.sightings > 0
		if isLeastDone && (enough() || took > max(sale.QuietFor, 2*p.racing)) {
			return nil
		}
	}
}

// control runs each order once, and returns the fields in which that was not as the model has it. Only such runs are kept.
func (p *pair) control(ctx context.Context) (varied []string, err error) {
	for _, first := range p.firsts() {
		t, err := p.runInOrder(ctx, first, 0)
		if err != nil {
			return nil, err
		}
		if unforeseen := p.model.unforeseen(t); len(unforeseen) > 0 {
			p.serial[first], varied = append(p.serial[first], t), append(varied, unforeseen...)
		}
	}
	p.controls++
	if len(varied) == 0 {
		return nil, nil
	}
	return slices.Compact(slices.Sorted(slices.Values(varied))), p.repeat(ctx, 0)
}

// differsInIDs reports whether a try that is not allowed would be, without the numbers that may be ids.
func (p *pair) differsInIDs(t *try) bool {
	ids := p.model.filter.MayBeIDs
	if len(ids) == 0 {
		return false
	}
	known := p.known
	known.Ignore = slices.Concat(known.Ignore, state.Ignore(ids))
	without := learn(p.participants, p.serial, known)
	seesAsMuch := without.changes(0) == p.model.changes(0) && without.changes(1) == p.model.changes(1)
	return seesAsMuch && without.allows(t.trial)
}
