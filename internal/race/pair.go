package race

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"seckill/internal/advice"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/report"
)

// The default length of a race is the longer of these.
const (
	defaultFor   = 10 * time.Second
	defaultTries = 30
)

const (
	// mostNovelties is how many tries with unfamiliar replies are looked into.
	mostNovelties = 3
	// mostSuspects is how many tries may turn out to be allowed after all, before the pair is given up.
	mostSuspects = 5
	// secondChances is the fewest tries that are made to see a violation again.
	secondChances = 10
)

// pair is two participants on their way to a verdict.
type pair struct {
	*shop
	participants spec.Pair
	began        time.Time
	sales        atomic.Int64

	observerWorks []bool   // it has replied 2xx
	observerSaid  []string // what it replied until then

	late   time.Duration // how long the state goes on changing after a reply
	serial [][]*trial    // the repeats of each order
	model  *model
	varied []string // the fields in which those differ

	offsets *offsets
	// racing and watching are the time that the tries took, apart from their watches, and the time of those.
	racing, watching                          time.Duration
	watches, novelties, suspects, longerWaits int
	// sightings is the tries that are still not allowed, and controls the serial runs of each order that have been held against them.
	sightings, controls int64

	facts advice.Raced
	// These are the tries that stood out. Each may be nil.
	disallowed, withIDs, withError *try
	errors                         int64
	firstSeen                      time.Duration // of the disallowed one, or of an earlier one like it
}

// try is a trial in which both participants were sent together.
type try struct {
	*trial
	number int64
	aim    aim
	seen   time.Duration // since the pair began
}

func newPair(s *shop, participants spec.Pair) *pair {
	return &pair{
		shop: s, participants: participants, began: time.Now(),
		observerWorks: make([]bool, len(s.Observers)), observerSaid: make([]string, len(s.Observers)),
	}
}

func (p *pair) names() [2]string { return [2]string{p.participants[0].Name, p.participants[1].Name} }

func (p *pair) name() string { return report.Pair{Participants: p.names()}.Name() }

// run learns, races and confirms.
func (p *pair) run(ctx context.Context) error {
	if err := p.measure(ctx); err != nil {
		return err
	}
	p.offsets = newOffsets(p.participants, p.serial, p.random)
	for p.goesOn() {
		if err := p.race(ctx); err != nil {
			return err
		}
	}
	return p.confirmErrors(ctx)
}

func (p *pair) goesOn() bool {
	const hopeless = 3
	tries := p.facts.Tries
	switch {
	case p.model.isUnchanged():
		return false
	case p.facts.Disallowed || p.suspects > mostSuspects || p.facts.Unanswered >= hopeless+tries/100:
		return false
	case p.disallowed != nil && p.sightings < secondChances && tries < p.disallowed.number+secondChances:
		return true
	case p.For > 0:
		return p.racing < p.For
	case p.offsets.needsFlip && !p.offsets.isPinned() && tries < 2*defaultTries:
		return true
	}
	return p.racing+p.watching < defaultFor || tries < defaultTries
}

// race makes one try, and judges it.
func (p *pair) race(ctx context.Context) error {
	t, isNovel, err := p.send(ctx)
	if err != nil {
		return err
	}
	wasAllowed := p.model.allows(t.trial)
	if !wasAllowed && p.disallowed == nil {
		p.facts.Unconfirmed = true
	}

	settle, lead := p.settle(), p.idle.lead
	isNews, err := p.noteChanges(ctx, t.trial)
	switch {
	case err != nil:
	case isNews:
		err = p.learnAfresh(ctx)
	case isNovel && wasAllowed: // a reply may be unfamiliar only for noise that has not been seen to vary
		err = p.repeat(ctx, 1)
	}
	if err != nil {
		return err
	}
	if p.settle() > 2*settle { // the earlier tries were observed too early
		p.facts.Contests, p.racing, p.watching = 0, 0, 0
	}
	if p.idle.lead != lead { // this one began before the state that the serial runs now begin from
		p.facts.Unconfirmed = p.disallowed != nil
		return nil
	}

	if !p.model.allows(t.trial) && !p.differsInIDs(t) {
		return p.confirm(ctx, t)
	}
	p.facts.Unconfirmed = p.disallowed != nil
	p.count(t)
	return nil
}

// send holds the sale of one try. It is novel if its replies are those of no serial order, and it was watched for that.
func (p *pair) send(ctx context.Context) (t *try, isNovel bool, err error) {
	offset, chosen := p.offsets.next()
	if p.disallowed != nil && p.facts.Tries%2 == 0 {
		offset, chosen = p.disallowed.offset(), anywhere
	}
	t = &try{number: p.facts.Tries + 1, aim: chosen}

	began, watched := time.Now(), time.Duration(0)
	t.trial, err = p.holdInTime(ctx, func(ctx context.Context, s *sender) error {
		if err := s.together(ctx, offset); err != nil || s.overran {
			return err
		}
		t.trial, t.seen = s.trial, time.Since(p.began)
		isNovel = p.novelties < mostNovelties && !p.model.hasReplies(s.trial)
		from := time.Now()
		defer func() { watched = time.Since(from) }()
		return p.watchTry(ctx, s, t, isNovel)
	})
	if err != nil {
		return nil, false, err
	}
	if isNovel {
		p.novelties++
	}
	p.facts.Tries++
	p.racing, p.watching = p.racing+time.Since(began)-watched, p.watching+watched
	return t, isNovel, nil
}

// watchTry watches some tries for a write that comes late only under contention, and a suspect until the store is quiet.
func (p *pair) watchTry(ctx context.Context, s *sender, t *try, isNovel bool) error {
	isSuspect := func() bool { return p.disallowed == nil && !p.model.allows(s.trial) && !p.differsInIDs(t) }
	// After a suspect, no write of one sale must reach the next.
	isCareful := p.disallowed != nil && p.settle() > 0
	isDue := p.isDueForWatch(t)
	if isDue {
		p.watches++
	}
	if !isSuspect() && (isDue || isNovel || isCareful || t.unanswered() != nil) {
		if err := s.watch(ctx, s.ended(), watchFor); err != nil {
			return err
		}
	}
	if !isSuspect() {
		return nil
	}
	return s.watch(ctx, s.ended(), min(sale.QuietFor, p.owner.Run.Timeout))
}

// isDueForWatch picks a few of the tries that are likeliest to meet a race, and then more as time allows.
// It lets the first ones pass, since a race that shows at once is then found sooner.
func (p *pair) isDueForWatch(t *try) bool {
	const fewest, passed = 4, 4
	isEarly := t.number <= passed && p.racing < cmp.Or(p.For, defaultFor)/4
	return !isEarly && p.offsets.isBestAim(t.aim) && (p.watches < fewest || p.watching <= p.racing/3)
}

// unanswered returns why a participant gave no response, or nil.
func (t *try) unanswered() error {
	for _, each := range t.turns {
		if each.err != nil {
			return each.err
		}
	}
	return nil
}

// count takes a try that is no violation.
func (p *pair) count(t *try) {
	if err := t.unanswered(); err != nil {
		p.facts.Unanswered++
		p.facts.Failure = t.mask(fmt.Sprint(err))
		return
	}
	if p.withIDs == nil && !p.model.allows(t.trial) {
		p.withIDs, p.facts.IDs = t, p.model.filter.MayBeIDs
	}
	if p.model.hasNewError(t.trial) {
		p.errors++
		if p.withError == nil {
			p.withError = t
		}
	}

	isNear := false
	if winner, isKnown := p.model.winner(t.trial); isKnown {
		isNear = p.offsets.note(t.aim, t.offset(), winner)
	}
	bothTurnedAway := t.turns[0].isTurnedAway(p.participants[0]) && t.turns[1].isTurnedAway(p.participants[1])
	if t.overlapped() && !bothTurnedAway && (isNear || !p.offsets.needsFlip) {
		p.facts.Contests++
	}
}
