// Package plan says which user makes each claim and, in an open load, when. It
// is a pure function of the seed, so a plan takes no memory. Any claim's user can
// be produced on its own; Poisson times come only in order.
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
	// User names each user, counted from 0. If it is nil, the seed numbers them.
	User func(i int64) string
	// OneQuantityEach is for users whose clicks may all name one order, which then has a known quantity.
	OneQuantityEach bool
	// Share leaves out the claims that other workers send.
	Share Share
}

// Claim is a claim, with what it must wait for.
type Claim struct {
	scenarios.Claim
	Role Role
	// Paired is true of two claims in a row that must begin together. Left to
	// themselves, clients that move in step could send one just after the other's end.
	Paired bool
	// Leader numbers the user of a Leads or Returns claim, from 0.
	Leader int16

	Stage       Stage
	Cancellable bool // if it is granted
}

// Role is a claim's part in testing the per-user rule.
//
// A lock that turns overlapping clicks away hides a missing rule, and so does a
// stock that is gone. So the first few users, the leaders, click again once their
// other clicks have ended, and the last half of the stock is kept until they have.
type Role uint8

// The roles.
const (
	Free    Role = iota // waits for nothing
	Leads               // one of a leader's first clicks
	Returns             // one of a leader's last clicks, which each wait for that user's others
	Follows             // could take the last of the stock, so it waits for a leader to be done
)

// All yields the claims in the order that they go out.
func (p Plan) All() iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		for claim := range p.placed() {
			if !yield(claim) {
				return
			}
		}
	}
}

// placed yields the share's claims, each with its place in the order.
func (p Plan) placed() iter.Seq2[Claim, place] {
	return func(yield func(Claim, place) bool) {
		nameOf := p.namer()
		for _, l := range p.lots() {
			firstID := l.firstUser * p.Clicks
			for id := range l.Claims {
				at := l.at(id)
				at.user += l.firstUser
				at.lastOfGroup = firstID + min(at.lastOfGroup, l.Claims-1)
				if !p.has(at) {
					continue
				}

				claim := Claim{
					Claim: scenarios.Claim{ID: firstID + id, User: nameOf(at.user), Item: l.item},
					Role:  at.role, Paired: l.paired(id), Stage: l.stageOf(id), Cancellable: l.cancellable,
				}
				claim.Quantity = p.draw(l.quantity, &claim, at.user)
				if at.leads() {
					claim.Leader = int16(at.user)
				}
				if !yield(claim, at) {
					return
				}
			}
		}
	}
}

// draw picks a claim's quantity by the seed and its number alone, so that workers agree.
func (p *Plan) draw(from spec.Range, claim *Claim, user int64) int64 {
	switch {
	case claim.Stage == FallsShort:
		return from.Least - 1
	case from.Least == from.Most:
		return from.Least
	}
	drawn := claim.ID
	if p.OneQuantityEach {
		drawn = user
	}
	random := rand.NewPCG(uint64(p.Seed), uint64(drawn))
	random.Uint64() // the first number of each seed is too like its neighbours'
	return from.Least + int64(random.Uint64()%uint64(from.Most-from.Least+1))
}

// namer returns what names a user. It does so once for clicks that come close together.
func (p Plan) namer() func(user int64) string {
	if p.User == nil {
		first := 100_000 + int64(rand.NewPCG(uint64(p.Seed), 0).Uint64()%900_000)
		p.User = func(i int64) string { return strconv.FormatInt(first+i, 10) }
	}

	var recent [rivals]struct {
		known bool
		user  int64
		name  string
	}
	return func(user int64) string {
		slot := &recent[user%rivals]
		if !slot.known || slot.user != user {
			slot.known, slot.user, slot.name = true, user, p.User(user)
		}
		return slot.name
	}
}

// Users yields each user of the share's claims once.
func (p Plan) Users() iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[int64]bool{}
		for claim, at := range p.placed() {
			if !seen[at.user] && !yield(claim.User) {
				return
			}
			seen[at.user] = true
		}
	}
}
