// Package plan says which user makes each claim and, in an open load, when. It
// is a pure function of the seed, so a plan takes no memory. Any claim's user can
// be produced on its own; Poisson times come only in order.
package plan

import (
	"iter"
	"math/rand/v2"
	"strconv"

	"seckill/scenarios"
)

// Plan is the claims of one sale.
type Plan struct {
	Seed   int64
	Claims int64
	Clicks int64 // claims per user; the last user may get fewer

	// Schedule is nil in a closed load, where a claim goes out when a client is free.
	Schedule *Schedule

	// User names each user, counted from 0. If it is nil, the seed numbers them.
	User func(i int64) string

	// Share leaves out the claims that other workers send.
	Share Share
}

// All yields the claims in the order that they go out. A user's clicks are next
// to each other: with users taken in rotation, the first click has long ended
// when the second begins, and a per-user race never shows.
func (p Plan) All() iter.Seq[scenarios.Claim] {
	return func(yield func(scenarios.Claim) bool) {
		claim := p.claimer()
		for id := range p.Claims {
			if p.has(id) && !yield(claim(id)) {
				return
			}
		}
	}
}

// claimer returns what makes a claim. It names a user once for clicks that come in a row.
func (p Plan) claimer() func(id int64) scenarios.Claim {
	if p.User == nil {
		first := 100_000 + int64(rand.NewPCG(uint64(p.Seed), 0).Uint64()%900_000)
		p.User = func(i int64) string { return strconv.FormatInt(first+i, 10) }
	}
	named, name := int64(-1), ""
	return func(id int64) scenarios.Claim {
		if user := id / p.Clicks; user != named {
			named, name = user, p.User(user)
		}
		return scenarios.Claim{ID: id, User: name}
	}
}
