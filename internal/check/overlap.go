package check

import (
	"cmp"
	"math"
	"slices"
	"time"

	"seckill/scenarios"
)

type span struct {
	User       string
	Start, End time.Duration
	Outcome    scenarios.Outcome
}

func bySpan(a, b span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) }

// overlap finds out whether any two decided claims ran at the same time, and
// whether a winner's grant ran beside another of that user's clicks. Records come
// in any order, so it collects spans, searches them each time their number has
// doubled, and lets them go once it has its answers: in a real burst, within the
// first few hundred.
type overlap struct {
	wantClaims, wantClicks bool
	// anyUser lets a loser's clicks count too. With a single coupon, a double-grant
	// is also an oversell, so it needs no test of its own.
	anyUser bool

	claims, clicks bool
	spans          []span
	searchAt       int

	winners contestedWinners
}

// answered reports whether a claim reached the code that decides.
func answered(outcome scenarios.Outcome) bool {
	return outcome.Decided() || outcome == scenarios.Queued
}

// sent is when a claim's own request went out, after any steps.
func sent(r scenarios.Record) time.Duration { return r.Start + r.Lead }

func newOverlap(sale Terms) overlap {
	concurrent := sale.Concurrency != 1
	return overlap{
		wantClaims: concurrent,
		wantClicks: concurrent && sale.Clicks != 1 && sale.HasLimit(),
		anyUser:    !sale.HasSecondCoupon(),
		searchAt:   64,
	}
}

func (o *overlap) done() bool {
	return (o.claims || !o.wantClaims) && (o.clicks || !o.wantClicks)
}

// add keeps a shed click too: turning overlapping clicks away is one way to keep the rule.
func (o *overlap) add(r *scenarios.Record) {
	if !answered(r.Outcome) && (r.Outcome != scenarios.Shed || !o.wantClicks) {
		return
	}
	s := span{r.User, r.Start + r.Lead, r.End, r.Outcome}
	o.addSpan(s)
	if o.wantClicks && r.Outcome != scenarios.SoldOut {
		o.winners.add(s)
	}
}

func (o *overlap) addSpan(s span) {
	if o.done() {
		return
	}
	o.spans = append(o.spans, s)
	if len(o.spans) >= o.searchAt {
		o.search()
	}
}

func (o *overlap) search() {
	slices.SortFunc(o.spans, bySpan)
	o.claims = o.claims || o.claimsOverlap()
	o.clicks = o.clicks || o.wantClicks && o.clicksOverlap()

	o.searchAt = 2 * len(o.spans)
	if o.done() {
		o.spans = nil
	}
}

func (o *overlap) claimsOverlap() bool {
	busyUntil := time.Duration(math.MinInt64)
	for _, s := range o.spans {
		if !answered(s.Outcome) {
			continue
		}
		if s.Start < busyUntil {
			return true
		}
		busyUntil = s.End
	}
	return false
}

func (o *overlap) clicksOverlap() bool {
	// For each user: when the clicks so far end, and when the winning ones among them do.
	type ends struct{ all, winning time.Duration }
	users := map[string]ends{}
	for _, s := range o.spans {
		last, seen := users[s.User]
		if !seen {
			last = ends{s.Start, s.Start}
		}
		wins := s.Outcome == scenarios.Granted || s.Outcome == scenarios.Queued || o.anyUser && s.Outcome.Decided()
		if s.Start < last.winning || wins && s.Start < last.all {
			return true
		}
		last.all = max(last.all, s.End)
		if wins {
			last.winning = s.End
		}
		users[s.User] = last
	}
	return false
}

// mostlyOverlap reports whether half of the records, or more, began while another
// ran. It takes them in order of sending.
func mostlyOverlap(records []scenarios.Record) bool {
	var joined int
	var busyUntil time.Duration
	for i, r := range records {
		if i > 0 && sent(r) < busyUntil {
			joined++
		}
		busyUntil = max(busyUntil, r.End)
	}
	return 2*joined >= len(records)
}

func (o *overlap) clone() *overlap {
	copied := *o
	copied.spans, copied.winners.Recent = slices.Clone(o.spans), slices.Clone(o.winners.Recent)
	return &copied
}

func (o *overlap) finish(tested *Tested) {
	o.search()
	o.winners.tally()
	tested.ClaimsOverlapped, tested.ClicksOverlapped, tested.ContestedWinners = o.claims, o.clicks, o.winners.Count
}
