package check

import (
	"maps"
	"slices"

	"seckill/scenarios"
)

// Outcomes counts claims, indexed by their outcome.
type Outcomes [scenarios.Queued + 1]int64

func (o *Outcomes) add(other Outcomes) {
	for i, n := range other {
		o[i] += n
	}
}

// Refusals is the number of claims that were refused, for whatever reason.
func (o Outcomes) Refusals() int64 {
	return o[scenarios.SoldOut] + o[scenarios.AlreadyClaimed] + o[scenarios.Refused]
}

// Total is the number of claims.
func (o Outcomes) Total() (n int64) {
	for _, count := range o {
		n += count
	}
	return n
}

// Errors is the number of claims that failed or are unknown.
func (o Outcomes) Errors() int64 { return o[scenarios.Failed] + o[scenarios.Unknown] }

// Violation is how often one rule was broken, with a witness if it was.
type Violation struct {
	Count  int64
	Item   string             // empty unless the stock is by item
	User   string             // empty if no one user is at fault
	Claims []scenarios.Record // the claims that Detail names
	Nearby []scenarios.Record // grants from the same moment
	Detail string             // what the witness shows, as a clause
}

// Plus adds a later count, and keeps the first witness.
func (v Violation) Plus(later Violation) Violation {
	if v.Count == 0 {
		return later
	}
	v.Count += later.Count
	return v
}

// Findings is what the checker saw in one sale, or in several added up.
type Findings struct {
	Outcomes Outcomes

	// Violations is what the records show of each rule that applies. The judge says what that proves.
	Violations map[scenarios.Rule]Violation

	// Items has the figures of each, in alphabetical order. A sale without items has one.
	Items []Item

	// Curve is the grants over time. A sum has none.
	Curve []Step

	Tested Tested

	// SharedOrders is true if replies named an order again, and replies to two users named the same one.
	SharedOrders bool
	// ConflictWasEither is true if already_claimed was read as either refusal, since no reply said sold out.
	ConflictWasEither bool
	// MaybeApplied counts the shed claims that may have been granted all the same.
	MaybeApplied int64
	// UntoldWinners counts the claims that got an error or no reply, and were settled as granted.
	UntoldWinners int64
	// LikelyLimit is a higher limit that would explain the double-grants, or 0.
	LikelyLimit int64
	// Unnamed is how many grants lack what must be unique.
	Unnamed int
	// Unsettled is how many unknown claims and cancels could hide a violation.
	Unsettled int
	// Reserved is true if stock was left that claims may have set aside, in a cart or a queue.
	Reserved bool
	// QueueShortfall is how many more units a correct queue would have stored than the audit shows.
	QueueShortfall int64
	// Anonymous is true if no claim named its user.
	Anonymous bool

	// These are true of an item whose claims were queued, if none of them was refused,
	// if none was granted, and if it has a limit and the audit names no holders.
	NoneRefused, NoneGranted, HoldersUnknown bool
}

// IsAnyViolated reports whether a rule has a count above zero.
func (sum *Findings) IsAnyViolated() bool {
	return slices.ContainsFunc(scenarios.Rules(), func(rule scenarios.Rule) bool { return sum.Violations[rule].Count > 0 })
}

// Tested is what a sale put to the test. With several items, one of them is enough.
type Tested struct {
	ClaimsOverlapped bool // two decided claims did
	ClicksOverlapped bool // a winner's grant did, with another of that user's clicks
	GrantsOverlapped bool // half of the grants, or more, began during another
	RepeatDecided    bool // a winner's other click was decided while stock remained

	StockRanOut    bool // and somebody asked for more
	StockContested bool // by different users, if the sale has several

	// These take a claim that was planned for the purpose.
	LastCouponRaced bool // by two claims that were both sent when only one could be granted
	MetARemainder   bool // a claim found some stock left, but too little
	LaterRepeat     bool // a winner asked for too much with no other click in flight, and the stock had room for it
	Straddled       bool // so did a user who had not reached the limit

	Cancelled        bool // a cancel was done
	RanOutAgain      bool // after the last cancel, if there was one
	SoldWhatCameBack bool // an item that had a cancel ran out after the last one

	// ContestedSellOuts counts the items whose last grant ran beside another user's claim.
	// ContestedWinners counts the winners whose grant overlapped another of their clicks.
	ContestedSellOuts, ContestedWinners int64
}

// Item is what became of one item. Its counts of grants are in units.
type Item struct {
	Name                              string
	Stock, Claims, Granted, Cancelled int64
	SoldOut                           bool
	Violations                        map[scenarios.Rule]int64 // of the rules that it broke
}

// Sum adds up items or sales. Each rule keeps its first witness.
func Sum(parts ...Findings) Findings {
	sum := Findings{Violations: map[scenarios.Rule]Violation{}}
	counted, places := map[scenarios.Rule]int{}, map[string]int{}
	for _, f := range parts {
		sum.addFacts(f)
		sum.Tested.add(f.Tested)
		for rule, v := range f.Violations {
			counted[rule]++
			sum.Violations[rule] = sum.Violations[rule].Plus(v)
		}
		for _, item := range f.Items {
			if _, ok := places[item.Name]; !ok {
				places[item.Name] = len(sum.Items)
				sum.Items = append(sum.Items, Item{Name: item.Name, Stock: item.Stock, Violations: map[scenarios.Rule]int64{}})
			}
			sum.Items[places[item.Name]].add(item)
		}
	}
	// A zero that some parts had no count for is not known of the whole.
	maps.DeleteFunc(sum.Violations, func(rule scenarios.Rule, v Violation) bool { return v.Count == 0 && counted[rule] < len(parts) })
	return sum
}

func (sum *Findings) addFacts(f Findings) {
	sum.Outcomes.add(f.Outcomes)
	sum.Unsettled += f.Unsettled
	sum.Unnamed += f.Unnamed
	sum.QueueShortfall += f.QueueShortfall
	sum.MaybeApplied += f.MaybeApplied
	sum.UntoldWinners += f.UntoldWinners
	sum.ConflictWasEither = sum.ConflictWasEither || f.ConflictWasEither
	sum.LikelyLimit = max(sum.LikelyLimit, f.LikelyLimit)
	sum.SharedOrders = sum.SharedOrders || f.SharedOrders
	sum.Reserved = sum.Reserved || f.Reserved
	sum.Anonymous = sum.Anonymous || f.Anonymous
	sum.NoneRefused = sum.NoneRefused || f.NoneRefused
	sum.NoneGranted = sum.NoneGranted || f.NoneGranted
	sum.HoldersUnknown = sum.HoldersUnknown || f.HoldersUnknown
}

func (sum *Tested) add(t Tested) {
	sum.ClaimsOverlapped = sum.ClaimsOverlapped || t.ClaimsOverlapped
	sum.ClicksOverlapped = sum.ClicksOverlapped || t.ClicksOverlapped
	sum.GrantsOverlapped = sum.GrantsOverlapped || t.GrantsOverlapped
	sum.RepeatDecided = sum.RepeatDecided || t.RepeatDecided
	sum.StockRanOut = sum.StockRanOut || t.StockRanOut
	sum.StockContested = sum.StockContested || t.StockContested
	sum.LastCouponRaced = sum.LastCouponRaced || t.LastCouponRaced
	sum.LaterRepeat = sum.LaterRepeat || t.LaterRepeat
	sum.Straddled = sum.Straddled || t.Straddled
	sum.MetARemainder = sum.MetARemainder || t.MetARemainder
	sum.Cancelled = sum.Cancelled || t.Cancelled
	sum.RanOutAgain = sum.RanOutAgain || t.RanOutAgain
	sum.SoldWhatCameBack = sum.SoldWhatCameBack || t.SoldWhatCameBack
	sum.ContestedSellOuts += t.ContestedSellOuts
	sum.ContestedWinners += t.ContestedWinners
}

func (sum *Item) add(item Item) {
	sum.Claims += item.Claims
	sum.Granted += item.Granted
	sum.Cancelled += item.Cancelled
	sum.SoldOut = sum.SoldOut || item.SoldOut
	for rule, n := range item.Violations {
		sum.Violations[rule] += n
	}
}
