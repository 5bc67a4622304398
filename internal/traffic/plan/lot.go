package plan

import (
	"cmp"
	"slices"

	"seckill/internal/spec"
)

// lot is the users who claim one item, and the clicks that they have left.
type lot struct {
	*Plan
	item         string
	stock, users int64

	// ready is drawn on from its front. Under a per-user rule it has only users who have
	// not clicked yet, and the others' clicks are kept for the last wave.
	ready, kept []block

	progress
}

// lots divides the users among the items.
func (p *Plan) lots() (all []*lot) {
	items, whole := p.itemsInOrder(), p.Claims/p.Clicks
	var first int64
	for i, users := range p.usersOf(items) {
		l := &lot{Plan: p, item: items[i], stock: p.Of(items[i]).Stock, users: users}
		b := block{firstUser: first, users: min(users, whole-first), clicks: p.Clicks, width: 1, item: l.item, quantity: p.Quantity}
		if p.HasStock() && !p.HasLimit() {
			b.width = takingTurns
		}
		l.ready = appendBlock(nil, b)
		if users > 0 && first+users > whole { // the sale's last user has fewer clicks
			b.firstUser, b.users, b.clicks = whole, 1, p.Claims%p.Clicks
			l.ready = append(l.ready, b)
		}
		all, first = append(all, l), first+users
	}
	return all
}

// appendBlock leaves out one that has no claims.
func appendBlock(blocks []block, b block) []block {
	if b.users <= 0 || b.clicks <= 0 {
		return blocks
	}
	return append(blocks, b)
}

// itemsInOrder puts the scarcest first, after one that has room for the opening.
func (p *Plan) itemsInOrder() []string {
	items := p.ItemNames()
	slices.SortStableFunc(items, func(a, b string) int { return cmp.Compare(p.Items[a], p.Items[b]) })
	roomy := slices.IndexFunc(items, func(item string) bool { return p.Items[item] > mostOpeners*p.Allowance() })
	if roomy < 0 {
		roomy = len(items) - 1
	}
	return slices.Concat(items[roomy:roomy+1], items[:roomy], items[roomy+1:])
}

// usersOf is how many users each item gets. If they are too few to sell all out, the scarce ones come first.
func (p *Plan) usersOf(items []string) []int64 {
	needs, users := make([]int64, len(items)), make([]int64, len(items))
	var needed int64
	for i, item := range items {
		needs[i] = p.Of(item).UsersToSellOut(p.Clicks)
		needed += needs[i]
	}

	left := p.users()
	scarcest := make([]int, len(items))
	for i := range scarcest {
		scarcest[i] = i
	}
	slices.SortStableFunc(scarcest, func(a, b int) int { return cmp.Compare(needs[a], needs[b]) })
	for _, i := range scarcest {
		users[i] = min(needs[i]/2+2, left)
		left -= users[i]
	}

	for i := range items {
		more := int64(float64(left) * float64(needs[i]) / float64(needed))
		users[i] += more
		left, needed = left-more, needed-needs[i]
	}
	users[len(users)-1] += left
	return users
}

// take returns the next clicks of the next users, as far as there are any.
func (l *lot) take(users, clicks int64, quantity spec.Range) (blocks []block) {
	for users > 0 && len(l.ready) > 0 {
		front := &l.ready[0]
		taken := *front
		taken.users, taken.clicks = min(users, front.users), min(clicks, front.clicks)

		later := taken
		later.firstClick, later.clicks = taken.firstClick+taken.clicks, front.clicks-taken.clicks
		front.firstUser, front.users = front.firstUser+taken.users, front.users-taken.users
		if front.users == 0 {
			l.ready = l.ready[1:]
		}
		if l.HasLimit() {
			l.kept = appendBlock(l.kept, later)
		} else {
			l.ready = appendBlock(l.ready, later)
		}

		if l.Quantity.Most > 0 { // a sale without quantities leaves them at 0
			taken.quantity = quantity
		}
		blocks, users = appendBlock(blocks, taken), users-taken.users
	}
	return blocks
}

// takeClaims is take without a per-user rule. Every user gets a turn before any gets another.
func (l *lot) takeClaims(claims int64, quantity spec.Range) (blocks []block) {
	for claims > 0 && len(l.ready) > 0 {
		more := l.take(min(claims, l.users), max(claims/l.users, 1), quantity)
		blocks, claims = append(blocks, more...), claims-sizeOf(more)
	}
	return blocks
}

// rest is all the clicks that are left. Without a stock, this is where grants are cancelled.
func (l *lot) rest() (blocks []block) {
	if l.Cancels() && !l.HasStock() {
		blocks = l.take((usersIn(l.ready)+1)/2, l.Clicks, l.Quantity)
		for i := range blocks {
			blocks[i].cancel = MayCancel
		}
	}
	return slices.Concat(blocks, l.ready, l.kept)
}

func exactly(units int64) spec.Range { return spec.Range{Least: units, Most: units} }
