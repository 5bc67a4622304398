package plan

import (
	"math"
	"time"

	"seckill/scenarios"
)

const (
	// cancellingWaves is how many of the first waves have cancels. Later ones must get to the last coupon.
	cancellingWaves = 3
	// mostStalls is how many waves in a row may be shed whole before the plan gives up on the last coupon.
	mostStalls = 4
)

// progress is how far a lot has got with selling its item out.
type progress struct {
	taken    int64 // units, by the last pause
	expected int64 // what a correct service would grant of the claims since
	pace     int64 // the most units for one wave, while the service sheds claims; or 0
	stalls   int
	spacing  time.Duration // between waves, once a whole one was shed, as only a rate limiter does
	stuck    bool          // more waves would take no more

	waves                       int
	askedTooMuch, cancelledLast bool
}

// learn takes what a wave came to.
func (p *progress) learn(taken int64, someWereShed bool) {
	gained := taken - p.taken
	switch {
	case p.expected == 0:
	case gained > 0 && gained < p.expected && someWereShed:
		p.stalls, p.pace = 0, 2*gained
	case gained > 0:
		p.stalls, p.pace = 0, 2*p.pace
	default:
		p.stalls++
		p.stuck = !someWereShed || p.stalls > mostStalls
		p.spacing = min(max(2*p.spacing, firstDelay), 16*firstDelay)
	}
	p.taken, p.expected = taken, 0
}

func (p *progress) delay() time.Duration {
	switch {
	case p.stuck:
		return 0
	case p.stalls == 0:
		return p.spacing
	}
	return max(firstDelay<<(2*(p.stalls-1)), p.spacing)
}

func (l *lot) left() int64 { return l.stock - l.taken }

// runDown returns claims that cannot take the last coupon, even if all are granted.
// Their quantities vary only if a pause will show what they took.
func (l *lot) runDown(pausing bool) (blocks []block) {
	spare := l.left() - l.Units().Least
	if spare < l.Units().Least {
		return nil
	}
	if l.pace > 0 {
		spare = min(spare, max(l.pace, l.MostHeld()))
	}

	quantity := l.grantable()
	if !pausing || spare < quantity.Most {
		quantity = exactly(min(quantity.Most, spare))
	}
	each := quantity.Most // the most that one user, or without a limit one claim, can take
	if l.HasLimit() {
		each = min(l.Clicks*quantity.Most, l.Allowance())
		if quantity.Least == quantity.Most {
			each -= each % quantity.Most
		}
	}

	switch {
	case !l.HasLimit():
		blocks = l.takeClaims(spare/each, quantity)
		l.expected = sizeOf(blocks) * each
	case spare >= each:
		blocks = l.take(spare/each, l.Clicks, quantity)
		l.expected = usersIn(blocks) * each
	default:
		blocks = l.take(1, spare/quantity.Most, exactly(quantity.Most))
		l.expected = sizeOf(blocks) * quantity.Most
	}

	l.waves++
	if l.Cancels() && l.waves <= cancellingWaves {
		l.cancelSome(blocks, quantity.Most, pausing)
	}
	return blocks
}

// cancelSome lets a wave's grants be cancelled. That all may be is no sign of a service that grants no more.
func (l *lot) cancelSome(blocks []block, quantity int64, pausing bool) {
	for i := range blocks {
		blocks[i].cancel = MayCancel
	}
	cancelled := int64(math.Ceil(l.Cancel.Share*float64(l.expected/quantity))) * quantity
	l.expected -= cancelled
	if pausing {
		l.expected = 0
	}
}

// askTooMuch returns one claim for more than is left. A service that checks for some stock, and not for enough, grants it.
func (l *lot) askTooMuch() []block {
	isForTheCrowd := l.Partial && l.left() >= l.Units().Least // this claim would take the last coupon from it
	if !l.canAskTooMuch() || isForTheCrowd {
		return nil
	}
	l.askedTooMuch = true
	blocks := l.take(1, 1, exactly(l.Largest()))
	for i := range blocks {
		blocks[i].role = scenarios.Alone
	}
	return blocks
}

func (l *lot) canAskTooMuch() bool {
	return !l.askedTooMuch && l.HasRange() && l.left() > 0 && l.left() < l.Largest()
}

// crowd returns claims by different users, of which only one can be granted. However a service's
// pool or a load's clients divide them into batches, the first batch is then too large for the stock.
//
// In a sale with cancels, the first crowd's winner gives the coupon back for a second crowd.
func (l *lot) crowd(most int64) []block {
	least := l.Units().Least
	if l.left() < least || l.left() >= 2*least {
		return nil
	}

	quantity := exactly(least)
	l.expected = least
	if l.Partial && l.canAskTooMuch() {
		quantity, l.expected, l.askedTooMuch = exactly(l.Largest()), 0, true
	}

	var blocks []block
	switch {
	case !l.HasLimit() && l.users == 1:
		blocks = l.takeClaims(min(most, max(sizeOf(l.ready)/2, 2)), quantity)
	case !l.HasLimit():
		blocks = l.takeClaims(min(most, max(sizeOf(l.ready)/2, 2), l.users), quantity)
	case l.taken == 0: // with no earlier winner, these are the only clicks that can overlap a grant of their user
		blocks = l.take(min(most, max(usersIn(l.ready)/2, 2)), 2, quantity)
	default:
		blocks = l.take(min(most, max(usersIn(l.ready)/2, 2)), 1, quantity)
	}

	cancel := Keep
	if l.Cancels() && !l.cancelledLast {
		cancel, l.expected, l.cancelledLast = MustCancel, 0, true
	}
	for i := range blocks {
		blocks[i].role, blocks[i].cancel, blocks[i].width = scenarios.InCrowd, cancel, blocks[i].users
	}
	return blocks
}

func usersIn(blocks []block) (users int64) {
	for _, b := range blocks {
		users += b.users
	}
	return users
}
