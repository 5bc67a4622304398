package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"seckill/scenarios"
)

// The limits of a rich sale.
const (
	MostItems        = 10_000
	MostCancelClicks = 100
)

// Rules is what a sale must keep to. The scenario says which of them apply.
type Rules struct {
	Scenario scenarios.Scenario
	Stock    int64 // of all items together
	Rich
}

// Rich is what a sale has beyond one unit of one item for each user. The zero value is nothing.
type Rich struct {
	Items    map[string]int64 // the stock of each; nil for a single item without a name
	Limit    int64            // the units of an item that a user may hold; 0 means 1
	Quantity Range            // the units that a claim asks for; zero means 1
	Cancel   Cancelling

	Partial    bool // a grant says how many units it gave, which may be fewer than were asked for
	Unique     bool // each grant names something that no other may hold
	Invariants bool // the user's own checks follow the sale
}

// Range is the whole numbers from Least to Most.
type Range struct{ Least, Most int64 }

func (r Range) String() string {
	if r.Least == r.Most {
		return fmt.Sprint(r.Least)
	}
	return fmt.Sprint(r.Least, "-", r.Most)
}

// Cancelling is the share of the early grants that are cancelled, and by how many clicks at once.
type Cancelling struct {
	Share  float64
	Clicks int64
}

// IsPlain reports whether the sale is one of the three scenarios, and no more.
func (r Rich) IsPlain() bool {
	return r.Items == nil && r.Allowance() == 1 && r.Units().Most == 1 && !r.Cancels() && !r.Unique && !r.Invariants
}

// SpellItems returns the stock as in "A=10,B=100".
func (r Rich) SpellItems() string {
	var parts []string
	for _, item := range slices.Sorted(maps.Keys(r.Items)) {
		parts = append(parts, fmt.Sprint(item, "=", r.Items[item]))
	}
	return strings.Join(parts, ",")
}

// CheckItems refuses an audit that seems to name the items in another way. It would show every grant as lost.
func (r Rich) CheckItems(audit scenarios.Audit) error {
	if r.Items == nil || len(audit.Items) == 0 {
		return nil
	}
	for item := range audit.Items {
		if _, ok := r.Items[item]; ok {
			return nil
		}
	}
	return errors.New("none of its items is one of this sale's; spell them as --stock does, or print only the total")
}

// Allowance is how many units of an item a user may hold, if there is a limit.
func (r Rich) Allowance() int64 { return max(r.Limit, 1) }

// Units is how many a claim asks for.
func (r Rich) Units() Range { return Range{max(r.Quantity.Least, 1), max(r.Quantity.Most, 1)} }

// Cancels reports whether some grants are cancelled.
func (r Rich) Cancels() bool { return r.Cancel.Share > 0 }

// HasStock reports whether the sale has a fixed total.
func (r Rules) HasStock() bool { return r.Scenario.LimitsStock() }

// HasLimit reports whether there is a limit on what one user may hold.
func (r Rules) HasLimit() bool { return r.Scenario.LimitsUsers() }

// StockOrNil is the stock as reports give it.
func (r Rules) StockOrNil() *int64 {
	if !r.HasStock() {
		return nil
	}
	return &r.Stock
}

// SpellStock returns the stock as it is typed: a number, or one for each item.
func (r Rules) SpellStock() string { return cmp.Or(r.SpellItems(), fmt.Sprint(r.Stock)) }

// ItemNames is in alphabetical order. A sale without items has one, whose name is empty.
func (r Rules) ItemNames() []string {
	if r.Items == nil {
		return []string{""}
	}
	return slices.Sorted(maps.Keys(r.Items))
}

// Of returns the rules of one item alone.
func (r Rules) Of(item string) Rules {
	if r.Items != nil {
		r.Stock, r.Items = r.Items[item], nil
	}
	return r
}

// SampleClaim is one that a fresh sale should grant: the smallest, for the item with the most stock.
func (r Rules) SampleClaim(user string) scenarios.Claim {
	item := slices.MaxFunc(r.ItemNames(), func(a, b string) int { return cmp.Compare(r.Items[a], r.Items[b]) })
	return scenarios.Claim{User: user, Item: item, Quantity: r.Quantity.Least}
}

// SampleGrants is how many sample claims the stock has room for.
func (r Rules) SampleGrants() int64 { return r.Of(r.SampleClaim("").Item).Stock / r.Units().Least }

// Largest is the largest quantity that can be granted.
func (r Rules) Largest() int64 {
	if r.HasLimit() {
		return min(r.Units().Most, r.Allowance())
	}
	return r.Units().Most
}

// HasRange reports whether claims differ in their quantity.
func (r Rich) HasRange() bool { return r.Units().Least < r.Units().Most }

// MostHeld is the most units that a user can come to hold under a limit.
func (r Rules) MostHeld() int64 {
	if r.HasRange() {
		return r.Allowance()
	}
	return r.ClicksToLimit() * r.Units().Least
}

// EarlyWinners is how many users can reach their limit, and still leave a coupon.
func (r Rules) EarlyWinners() int64 { return max(r.Stock-r.Units().Least, 0) / r.MostHeld() }

// ClicksToLimit is how many of a user's claims can be granted.
func (r Rules) ClicksToLimit() int64 { return max(r.Allowance()/r.Units().Least, 1) }

// DefaultClicks is enough for a user to pass the limit with overlapping clicks, and again with later ones.
func (r Rules) DefaultClicks() int64 {
	if !r.HasLimit() {
		return DefaultClicks
	}
	return 2*r.ClicksToLimit() + 2
}

// Winners is about how many users it takes to use up the stock.
func (r Rules) Winners(clicks int64) int64 {
	each := (r.Units().Least + r.Largest()) / 2
	if r.HasLimit() {
		each = max(each, min(r.Allowance()-r.Largest()+1, clicks*r.Units().Least), 1)
	}
	return (r.Stock + each - 1) / each
}

// UsersToSellOut is enough users to ask for one item's stock twice over, and with cancels twice again.
func (r Rules) UsersToSellOut(clicks int64) int64 {
	users := max(2*r.Winners(clicks), 8)
	if r.Cancels() {
		return 2 * users
	}
	return users
}

// DefaultClaims is enough claims to keep the clients busy, and to sell each item out.
func (r Rules) DefaultClaims(clicks, concurrency int64) int64 {
	if r.IsPlain() {
		return max(2000, 4*concurrency, 2*r.Stock*clicks)
	}
	var users int64
	for _, item := range r.ItemNames() {
		users += r.Of(item).UsersToSellOut(clicks)
	}
	return max(2000, 4*concurrency, users*clicks)
}

// Check says which of the rules cannot go together, as a BadInput.
func (r Rules) Check(names Names) error {
	switch {
	case r.Limit > 1 && !r.HasLimit():
		return names.bad("limit", "{limit} needs a scenario with a rule for each user: per-user or combined")
	case r.HasLimit() && r.Units().Least > r.Allowance():
		return names.bad("quantity", "{quantity} is %v, so every claim would pass the limit of %d; raise {limit}", r.Quantity, r.Allowance())
	case r.DefaultClicks() > MostClicks:
		return names.bad("limit", "{limit} takes %d clicks to pass, and a user has at most 1,000,000; raise {quantity}", r.DefaultClicks())
	}
	return nil
}
