package check

import (
	"maps"
	"slices"
	"time"

	"seckill/scenarios"
)

// shelf is the claims for one item. It keeps grants and unknown claims, but a
// refusal only until grants justify it.
type shelf struct {
	item     string
	sale     Terms // with the item's own stock
	outcomes Outcomes
	demand   demand
	// conflicts is the further demand that the already_claimed replies show, if they may mean sold out.
	conflicts demand
	planned   []scenarios.Record // the claims that have a part in a test

	grants  []scenarios.Record
	packed  winners // further grants
	unknown []scenarios.Record
	orders  map[order]scenarios.Record
	// named has all the replies that named each order, in a sale where they can differ in more than time.
	named map[order][]scenarios.Record

	// holders is what each user's grants had taken. Unexplained holds the already_claimed
	// replies which that does not justify, and the refused ones that taken does not either.
	holders     map[string]taken
	unexplained map[string][]scenarios.Record

	// taken is the same for the stock, and soldOut holds the sold_out replies that it does not justify.
	taken    taken
	soldOut  refusals
	reserved reservations

	grantedUnits, pastLimits int64 // so far

	// These are set when the sale is finished.
	mask  func(string) string // nil without secrets
	doubt time.Duration
	fates map[int64]fate // of the claims that were cancelled
}

// taken is units whose grants had all begun by a time.
type taken struct {
	units int64
	by    time.Duration
}

// with adds a grant. Once there are enough units, only an earlier time is of use.
func (t taken) with(r *scenarios.Record, enough int64) taken {
	switch {
	case t.units == 0:
		return taken{r.Units(), r.Start}
	case t.units < enough:
		return taken{t.units + r.Units(), max(t.by, r.Start)}
	case r.Units() >= enough && r.Start < t.by:
		return taken{r.Units(), r.Start}
	}
	return t
}

// justifies reports whether they left no room for a refused claim within most.
func (t taken) justifies(r *scenarios.Record, most int64) bool {
	return r.Units() > most || t.units+r.Units() > most && r.End >= t.by
}

func newShelf(item string, sale Terms) *shelf {
	return &shelf{
		item: item, sale: sale, demand: newDemand(), conflicts: newDemand(),
		orders: map[order]scenarios.Record{}, named: map[order][]scenarios.Record{},
		holders: map[string]taken{}, unexplained: map[string][]scenarios.Record{},
		reserved: reservations{ByUser: map[string][]scenarios.Record{}},
	}
}

// clone copies whatever finishing a sale changes, apart from the order of the grants.
func (s *shelf) clone() *shelf {
	copied := *s
	copied.unknown = slices.Clone(s.unknown)
	copied.reserved.Starts, copied.reserved.ByUser = slices.Clone(s.reserved.Starts), maps.Clone(s.reserved.ByUser)
	if len(s.orders) > 0 {
		copied.grants = slices.Clone(s.grants)
	}
	return &copied
}

func (s *shelf) add(r *scenarios.Record) scenarios.Outcome {
	s.demand.add(r, &s.sale)
	if r.Outcome == scenarios.AlreadyClaimed && s.sale.ConflictMayBeSoldOut {
		s.conflicts.addUnmet(r, &s.sale)
	}
	if r.Role != scenarios.InLoad {
		s.planned = append(s.planned, *r)
	}
	if r.Reserved && r.Outcome != scenarios.Granted && r.Outcome != scenarios.Queued {
		s.reserved.add(*r, s.sale.Stock)
	}

	outcome := r.Outcome
	switch r.Outcome {
	case scenarios.Granted:
		outcome = s.addGrant(r)
	case scenarios.AlreadyClaimed, scenarios.Refused:
		s.addRefusal(r)
	case scenarios.SoldOut:
		s.addSoldOut(r)
	case scenarios.Unknown, scenarios.Queued:
		s.unknown = append(s.unknown, *r)
	case scenarios.Shed:
		if r.MaybeApplied {
			s.unknown = append(s.unknown, *r)
		}
	case scenarios.Failed:
	}
	s.outcomes[outcome]++
	return outcome
}

func (s *shelf) addGrant(r *scenarios.Record) scenarios.Outcome {
	if s.pack(r) {
		return scenarios.Granted
	}
	if s.repeats(*r) {
		s.addHolder(r, false)
		return scenarios.AlreadyClaimed
	}
	s.addHolder(r, true)
	s.grants = append(s.grants, *r)
	s.taken = s.taken.with(r, s.sale.Stock)
	return scenarios.Granted
}

// addHolder takes a grant. One that is not new may only show that its order began earlier.
func (s *shelf) addHolder(r *scenarios.Record, isNew bool) {
	before := s.holders[r.User]
	if isNew {
		s.countGrant(r, before.units)
	}
	if !isNew && before.units < s.sale.Allowance() {
		return
	}
	after := before.with(r, s.sale.Allowance())
	if after == before {
		return
	}
	s.holders[r.User] = after
	if after.units >= s.sale.Allowance() { // before that, each grant would go through them all
		s.weighRefusalsAgain(r.User)
	}
}

func (s *shelf) weighRefusalsAgain(user string) {
	waiting := s.unexplained[user]
	delete(s.unexplained, user)
	for i := range waiting {
		s.addRefusal(&waiting[i])
	}
}

// limitFor is the limit that a refusal may rest on. Without a per-user rule, any grant of the user will do.
func (s *shelf) limitFor(r *scenarios.Record) int64 {
	if s.sale.HasLimit() {
		return s.sale.Allowance()
	}
	return r.Units()
}

// addRefusal takes a reply that the user's own grants would justify.
func (s *shelf) addRefusal(r *scenarios.Record) {
	switch {
	case r.Units() > s.limitFor(r):
	case s.heldBy(r.User).justifies(r, s.limitFor(r)):
		s.demand.addRepeat(r)
	case r.Outcome == scenarios.Refused && s.isGoneFor(r):
	default:
		s.unexplained[r.User] = append(s.unexplained[r.User], *r)
	}
}

func (s *shelf) addSoldOut(r *scenarios.Record) {
	if !s.isGoneFor(r) {
		s.soldOut.add(r, s.sale.StockCanReturn())
	}
}

// isGoneFor reports whether the grants so far justify a refusal, whatever else is to come.
func (s *shelf) isGoneFor(r *scenarios.Record) bool {
	return s.sale.HasStock() && s.taken.justifies(r, s.sale.Stock) && !s.sale.StockCanReturn()
}

// mayFollow reports whether a reply that ended at end can have seen a claim that began at start.
func (s *shelf) mayFollow(end, start time.Duration) bool { return end+s.doubt >= start }
