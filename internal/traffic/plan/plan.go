package plan

import (
	"iter"
	"math/rand/v2"
	"strconv"

	"seckill/internal/spec"
	"seckill/scenarios"
)

// Plan is the claims of one sale.
type Plan struct {
	Seed   int64
	Claims int64
	Clicks int64 // claims per user; the last user may get fewer

	// Rules is what the order of the claims must put to the test.
	spec.Rules

	// Schedule is nil in a closed load, where a claim goes out when a client is free.
	Schedule *spec.Schedule
	// OneWave is true if no claim may wait for another to end.
	OneWave bool
	// Follows is true if another sale has just ended, and Hurried if this one must not rest for a rate limiter.
	Follows, Hurried bool
	// User names each user, counted from 0. If it is nil, the seed numbers them.
	User func(i int64) string
	// OneQuantityEach is for users whose overlapping clicks may all name one order, which then has a known quantity.
	OneQuantityEach bool
	// Share leaves out the claims that other workers send.
	Share Share
}

// Claim is a claim, and what it is for.
type Claim struct {
	scenarios.Claim
	Role   scenarios.Role
	Cancel Cancel
}

// Cancel says whether a claim's grant is given back.
type Cancel uint8

// The choices.
const (
	Keep       Cancel = iota
	MayCancel         // if it falls within the sale's share of cancels
	MustCancel        // whatever that share
)

func (p *Plan) users() int64 { return (p.Claims + p.Clicks - 1) / p.Clicks }

// draw picks a claim's quantity by the seed and its number alone, so that workers agree.
func (p *Plan) draw(from spec.Range, id, user int64) int64 {
	if from.Least == from.Most {
		return from.Least
	}
	if p.OneQuantityEach {
		id = user
	}
	random := rand.NewPCG(uint64(p.Seed), uint64(id))
	random.Uint64() // the first number of each seed is too like its neighbours'
	return from.Least + int64(random.Uint64()%uint64(from.Most-from.Least+1))
}

// namer returns what names a user. It does so once for clicks that come close together.
func (p Plan) namer() func(user int64) string {
	if p.User == nil {
		first := 100_000 + int64(rand.NewPCG(uint64(p.Seed), 0).Uint64()%900_000)
		p.User = func(i int64) string { return strconv.FormatInt(first+i, 10) }
	}

	var recent [takingTurns]struct {
		known bool
		user  int64
		name  string
	}
	return func(user int64) string {
		slot := &recent[user%takingTurns]
		if !slot.known || slot.user != user {
			slot.known, slot.user, slot.name = true, user, p.User(user)
		}
		return slot.name
	}
}

// Users yields the users whose first click is in the share.
func (p Plan) Users() iter.Seq[string] {
	return func(yield func(string) bool) {
		nameOf, openers := p.namer(), p.openers()
		for user := range p.users() {
			if p.Share.has(user, 0, openers) && !yield(nameOf(user)) {
				return
			}
		}
	}
}
