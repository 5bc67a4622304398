package check

import (
	"hash/maphash"
	"iter"
	"math"
	"slices"
	"time"

	"seckill/scenarios"
)

// packAfter is how many grants an item keeps whole.
var packAfter = 50_000

// winners packs the users who have one plain grant each. Without a stock every user wins,
// and whole records would take several times the memory.
type winners struct {
	packed []winner
	names  []byte
	// byHash finds a winner. A user whose hash is taken is not packed.
	byHash map[uint32]uint32
	count  int // without those that were taken out
}

type winner struct {
	start   time.Duration
	took    uint32 // nanoseconds
	id      int32  // -1 once it is taken out
	kind    uint32
	nameEnd uint32
}

func (w winner) end() time.Duration { return w.start + time.Duration(w.took) }

var nameSeed = maphash.MakeSeed()

func hashOf(user string) uint32 { return uint32(maphash.String(nameSeed, user)) }

// add reports false if the grant must be kept whole.
func (w *winners) add(r *scenarios.Record) bool {
	isPlain := r.Item == "" && r.Quantity <= 1 && r.GrantID == "" && r.Unique == "" && r.Role == scenarios.InLoad && r.Lead == 0
	_, isTaken := w.byHash[hashOf(r.User)]
	fits := r.ID <= math.MaxInt32 && r.End-r.Start <= math.MaxUint32 && uint64(len(w.names)+len(r.User)) <= math.MaxUint32
	if !isPlain || isTaken || !fits {
		return false
	}
	if w.byHash == nil {
		w.byHash = map[uint32]uint32{}
	}
	w.byHash[hashOf(r.User)] = uint32(len(w.packed))
	w.names = append(w.names, r.User...)
	w.packed = append(w.packed, winner{r.Start, uint32(r.End - r.Start), int32(r.ID), r.Kind, uint32(len(w.names))})
	w.count++
	return true
}

func (w *winners) name(i int) []byte {
	var begin uint32
	if i > 0 {
		begin = w.packed[i-1].nameEnd
	}
	return w.names[begin:w.packed[i].nameEnd]
}

// find returns -1 if the user is not packed.
func (w *winners) find(user string) int {
	if w.count == 0 {
		return -1
	}
	i, found := w.byHash[hashOf(user)]
	if !found || w.packed[i].id < 0 || string(w.name(int(i))) != user {
		return -1
	}
	return int(i)
}

func (w *winners) record(i int) scenarios.Record {
	p := w.packed[i]
	claim := scenarios.Claim{ID: int64(p.id), User: string(w.name(i))}
	return scenarios.Record{Claim: claim, Start: p.start, End: p.end(), Outcome: scenarios.Granted, Kind: p.kind}
}

func (w *winners) all() iter.Seq[scenarios.Record] {
	return func(yield func(scenarios.Record) bool) {
		for i, p := range w.packed {
			if p.id >= 0 && !yield(w.record(i)) {
				return
			}
		}
	}
}

// heldBy is what a user's grants had taken.
func (s *shelf) heldBy(user string) taken {
	if i := s.packed.find(user); i >= 0 {
		return taken{1, s.packed.packed[i].start}
	}
	return s.holders[user]
}

// pack reports whether it took the grant. A user's second one brings the first back out.
func (s *shelf) pack(r *scenarios.Record) bool {
	if i := s.packed.find(r.User); i >= 0 {
		s.keepWhole(s.packed.record(i))
		s.packed.packed[i].id = -1
		s.packed.count--
		return false
	}
	mayPack := !s.sale.HasStock() && s.sale.Allowance() == 1 && !s.sale.StockCanReturn() && !s.sale.Unique
	if !mayPack || len(s.grants) < packAfter || s.holders[r.User].units > 0 || !s.packed.add(r) {
		return false
	}
	s.countGrant(r, 0)
	s.weighRefusalsAgain(r.User)
	return true
}

func (s *shelf) keepWhole(r scenarios.Record) {
	s.grants = append(s.grants, r)
	s.holders[r.User] = taken{1, r.Start}
}

func (s *shelf) unpack() {
	s.grants = slices.Grow(s.grants, s.packed.count)
	for r := range s.packed.all() {
		s.keepWhole(r)
	}
	s.packed = winners{}
}

// auditOfTheRest leaves the packed winners out of an audit, which may be nil. It reports false unless that shows each with one coupon.
func (s *shelf) auditOfTheRest(audit *scenarios.Audit) (_ *scenarios.Audit, agrees bool) {
	if audit == nil {
		return nil, true
	}
	rest := &scenarios.Audit{Issued: audit.Issued - int64(s.packed.count)}
	if audit.Holders == nil {
		return rest, true
	}
	for i, p := range s.packed.packed {
		if p.id >= 0 && audit.Holders[string(s.packed.name(i))] != 1 {
			return nil, false
		}
	}
	rest.Holders = map[string]int64{}
	for _, r := range s.grants {
		if held, listed := audit.Holders[r.User]; listed {
			rest.Holders[r.User] = held
		}
	}
	return rest, len(rest.Holders)+s.packed.count == len(audit.Holders)
}

// finishPacked reports false if anything is amiss. The winners must then be unpacked, to be counted and named with the others.
func (c *Checker) finishPacked(s *shelf, audit *scenarios.Audit) (_ Findings, isAllWell bool) {
	rest, agrees := s.auditOfTheRest(audit)
	if !agrees || len(s.unknown) > 0 || len(s.unexplained) > 0 || len(c.shelves) > 1 || len(c.cancels) > 0 {
		return Findings{}, false
	}
	f := c.finishWhole(rest)
	if f.IsAnyViolated() {
		return Findings{}, false
	}

	changes := holdings{}.surely(s.grants)
	changes = slices.Grow(changes, s.packed.count)
	for _, p := range s.packed.packed {
		if p.id >= 0 {
			changes = append(changes, change{p.end(), 1})
		}
	}
	f.Curve = curve(changes, c.sale)
	f.Items[0].Granted += int64(s.packed.count)
	return f, true
}
