package plan

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"seckill/internal/spec"
)

// Many small sales find more than one large one: a race for the last coupon has one chance in each.
var (
	spareUsers = []int64{1, 1, 3, 7, 7, 31}
	crowds     = []int{2, 3, 8, 32, spec.MostClients}
)

// Hunt makes the loads of a hunt's sales. Its Load has the most clients
// that any may have, and no Clicks if they are to vary too.
type Hunt struct {
	spec.Load
	Rules     spec.Rules
	MostUsers int64
}

// largest is the most users and claims that a sale needs.
func (h Hunt) largest() (users, claims int64) {
	clicks := cmp.Or(h.Clicks, slices.Max(h.clicks()))
	users = h.usersToSellOut(cmp.Or(h.Clicks, slices.Min(h.clicks()))) + slices.Max(spareUsers)
	return users, users * clicks
}

// MostClaims is how many the largest sale has.
func (h Hunt) MostClaims() int64 {
	_, claims := h.largest()
	return claims
}

// Next returns a load that only just passes the stock, or the limit.
func (h Hunt) Next(random *rand.Rand) spec.Load {
	load := h.Load
	load.Clicks = cmp.Or(h.Clicks, pick(random, h.clicks()))
	users := h.usersToSellOut(load.Clicks) + pick(random, spareUsers)
	load.Claims = min(users, h.MostUsers) * load.Clicks
	if load.Claims > slices.Max(spareUsers)+1 { // a smaller sale goes out in one wave
		load.Concurrency = min(pick(random, crowds), h.Concurrency)
	}
	return load
}

func (h Hunt) clicks() []int64 {
	switch {
	case !h.Rules.HasLimit():
		return []int64{1}
	case h.Rules.ClicksToLimit() > 1:
		return []int64{h.Rules.DefaultClicks()}
	}
	return []int64{2, 3, 4}
}

func (h Hunt) usersToSellOut(clicks int64) (users int64) {
	rules := h.Rules
	if !rules.HasStock() {
		return 0
	}
	if rules.Items == nil && !rules.Cancels() && rules.Units().Least == rules.Units().Most {
		if !rules.HasLimit() {
			return rules.Winners(clicks) / clicks
		}
		return rules.Winners(clicks)
	}
	for _, item := range rules.ItemNames() {
		users += rules.Of(item).UsersToSellOut(clicks)
	}
	return users
}

func pick[T int | int64](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// FitHunt gives a run the load of its largest sale. Claims and Clicks that are 0 are left to it.
func FitHunt(run *spec.Run) {
	h := Hunt{Load: run.Load, Rules: run.Rules(run.Jobs[0])}
	users, claims := h.largest()
	run.Rounds, run.VariesClicks = 1, run.Clicks == 0
	run.Claims, run.Clicks = min(claims, cmp.Or(run.Claims, claims)), claims/users
	run.Concurrency = int(run.Clients())
}
