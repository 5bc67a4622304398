package plan

import (
	"slices"

	"seckill/internal/spec"
	"seckill/scenarios"
)

const (
	mostOpeners = 4
	// fewReturns is how many clicks the openers make alone, unless one needs more to pass the limit.
	fewReturns = 8
)

// openers is how many users open a sale that has a per-user rule. They
// take at most half of the stock, if that leaves room for the tests.
func (p *Plan) openers() int64 {
	if !p.HasLimit() {
		return 0
	}
	items := p.itemsInOrder()
	openers := min(mostOpeners, p.usersOf(items)[0], p.Claims/p.Clicks)
	if !p.HasStock() {
		return openers
	}

	rules, needed := p.Of(items[0]), int64(1)
	if p.HasRange() { // one of them straddles the limit
		needed = 2
	}
	return min(openers, max(rules.Stock/2/p.MostHeld(), needed), rules.EarlyWinners())
}

// opening returns the sale's first claims, which go out together since a cold cache has races of its own.
//
// It also returns the clicks that their users then make alone. A lock that turns overlapping
// clicks away would hide a missing per-user rule, and so would a stock that is gone.
func (l *lot) opening(openers int64) (together, alone []block) {
	if !l.HasLimit() {
		return l.openingOfStock(), nil
	}
	hasOtherWinners := usersIn(l.ready) > openers && (!l.HasStock() || l.Of(l.item).EarlyWinners() > openers)
	var straddlersFirst []block // goes last, so that even two clients begin with one user's clicks
	if l.HasRange() && openers > 0 {
		straddlersFirst, alone = l.straddle()
		openers--
	}

	returns := min(max(min(l.ClicksToLimit(), l.Clicks-l.ClicksToLimit()-1), 1), l.Clicks-1)
	returning := min(openers, max(fewReturns/max(returns, 1), 1))
	if l.Clicks == 2 && !hasOtherWinners { // one who returns has no clicks that overlap, and some winner must
		returning /= 2
	}

	for _, b := range l.take(returning, l.Clicks, l.grantable()) {
		first, later := b.split(l.Clicks - returns)
		later.role, later.quantity = scenarios.Alone, exactly(l.returnQuantity(openers))
		together, alone = appendBlock(together, first), appendBlock(alone, later)
	}
	together = slices.Concat(together, l.take(openers-returning, l.Clicks, l.grantable()), straddlersFirst)
	l.expected = openers * l.MostHeld()
	return together, alone
}

// openingOfStock is for an open load. A closed one opens with the claims that run the stock down.
func (l *lot) openingOfStock() []block {
	claims := min(mostOpeners, (l.stock-l.Units().Least)/l.Largest())
	if l.Schedule == nil || !l.HasStock() || claims < 2 {
		return nil
	}
	l.expected = claims * l.Largest()
	return l.takeClaims(claims, exactly(l.Largest()))
}

// straddle has one user stop short of the limit, and then ask for more than the rest of it.
// A service that checks what a user holds, and not what they would hold, grants that.
func (l *lot) straddle() (together, alone []block) {
	each := l.Units().Most - 1
	steps := min((l.Allowance()-1)/each, l.Clicks-1)
	for _, b := range l.take(1, steps+1, exactly(each)) {
		b.role = scenarios.Alone
		short, last := b.split(steps)
		first, others := short.split(min(steps, 1))
		justTooMany := min(max(l.Allowance()-steps*each+1, l.Units().Least), l.Units().Most)
		first.role, last.quantity = scenarios.InLoad, exactly(justTooMany)
		together, alone = appendBlock(together, first), appendBlock(appendBlock(alone, others), last)
	}
	return together, alone
}

// returnQuantity passes the limit soonest, if the stock that is left has room for it.
func (l *lot) returnQuantity(openers int64) int64 {
	if !l.HasRange() {
		return l.Quantity.Least
	}
	if l.HasStock() && l.stock-(openers+1)*l.MostHeld() < l.Largest() {
		return l.Units().Least
	}
	return l.Largest()
}

// grantable is the quantities that a user with nothing could be granted.
func (l *lot) grantable() spec.Range { return spec.Range{Least: l.Units().Least, Most: l.Largest()} }

// split divides each user's clicks in two.
func (b *block) split(clicks int64) (first, later block) {
	first, later = *b, *b
	first.clicks = clicks
	later.firstClick, later.clicks = b.firstClick+clicks, b.clicks-clicks
	return first, later
}
