// Package guess finds the other ordinary ways to read a sale's replies, where the user's flags leave
// them open, and counts what would be left of each violation. The judge says what that proves.
package guess

import (
	"seckill/internal/check"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Sale is one whose claims have ended.
type Sale struct {
	Terms   check.Terms
	Checker *check.Checker
	Audit   *scenarios.Audit // nil if there is none
	// Check applies the rules to the sale, or to another reading of it.
	Check func(*check.Checker) check.Findings

	Kinds   map[uint32]*load.Reply
	Samples []Sample
	Mask    func(string) string
}

// Sample is a grant whose reply was searched for the name of its order, or for the units that it gave.
type Sample struct {
	Claim   int64
	User    string
	Names   []load.Name
	Amounts []load.Amount
}

// About is which default meaning is in doubt.
type About string

// The doubts.
const (
	Queued    About = "queued"     // a 2xx may only accept the claim
	Partial   About = "partial"    // a grant may give fewer units than were asked for
	CutShort  About = "cut_short"  // the same, where only the audit suggests it
	NoGrant   About = "no_grant"   // some 2xx may turn it down
	AllNo     About = "all_no"     // all of them may
	SameOrder About = "same_order" // two 2xx may name one order
	TryAgain  About = "try_again"  // a 409 may leave it undecided
)

// Flag is one to give, by its name without dashes.
type Flag struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Doubt is another reading of some replies.
type Doubt struct {
	About About `json:"about"`
	// IfSo says that it is the right one, and IfNot that the default is. Either may be empty.
	IfSo  []Flag `json:"if_so"`
	IfNot []Flag `json:"if_not"`

	apply func(*scenarios.Record)
}

// Reading is another one of a sale, as a rule the kindest.
type Reading struct {
	Doubts []Doubt `json:"doubts"`
	// Harsher is true if, on the contrary, the usual reading has no violation, but counts as grants some replies that say no.
	Harsher bool `json:"harsher,omitempty"`
	// Left is the violations that survive them all, and LeftOfItem each item's part in those.
	Left       map[scenarios.Rule]check.Violation  `json:"left"`
	LeftOfItem map[string]map[scenarios.Rule]int64 `json:"left_of_item"`
}

// doubters each look for one doubt, and return nil if there is none. Each sees the sale as those before it left it.
var doubters = []func(Sale, check.Findings) *Doubt{mayBeQueued, mayBePartial, mayBeNoGrant, mayBeSameOrder, mayBeCutShort, mayBeTryAgain}

// Other returns a reading that would change what was found, or nil.
func Other(s Sale, found check.Findings) *Reading {
	if found.IsAnyViolated() {
		return kindest(s, found)
	}
	all := s.defaultGrants()
	refusals, grants := all.split(all.saysNo)
	if len(refusals) == 0 || len(grants) == 0 {
		return nil
	}
	// They make up for coupons that were never granted, unless the audit shows those.
	doubt := noGrants(grants, refusals)
	if s.Check(s.Checker.Reread(doubt.apply)).Violations[scenarios.PhantomGrants].Count > 0 {
		return nil
	}
	return &Reading{Doubts: []Doubt{doubt.masked(s.Mask)}, Harsher: true}
}

func kindest(s Sale, found check.Findings) *Reading {
	var doubts []Doubt
	for _, find := range doubters {
		if !found.IsAnyViolated() {
			break
		}
		doubt := find(s, found)
		if doubt == nil {
			continue
		}
		reread := s.Checker.Reread(doubt.apply)
		other := s.Check(reread)
		if isKinder(other, found) {
			s.Checker, found, doubts = reread, other, append(doubts, doubt.masked(s.Mask))
		}
	}
	if doubts == nil {
		return nil
	}
	reading := &Reading{Doubts: doubts, Left: found.Violations, LeftOfItem: map[string]map[scenarios.Rule]int64{}}
	for _, item := range found.Items {
		reading.LeftOfItem[item.Name] = item.Violations
	}
	return reading
}

// Suspect returns the doubts that the replies raise by themselves, whether or not a rule was violated.
// It is for a sale so small that it proves nothing.
func Suspect(s Sale) (doubts []Doubt) {
	found := s.Check(s.Checker)
	for _, find := range doubters {
		if doubt := find(s, found); doubt != nil {
			s.Checker, doubts = s.Checker.Reread(doubt.apply), append(doubts, doubt.masked(s.Mask))
		}
	}
	return doubts
}

// isKinder is false of a reading that the audit contradicts, by showing coupons that it takes away.
func isKinder(other, usual check.Findings) bool {
	if other.Violations[scenarios.PhantomGrants].Count > usual.Violations[scenarios.PhantomGrants].Count {
		return false
	}
	for rule, v := range usual.Violations {
		if other.Violations[rule].Count < v.Count {
			return true
		}
	}
	return false
}

func (d Doubt) masked(mask func(string) string) Doubt {
	for _, flags := range [][]Flag{d.IfSo, d.IfNot} {
		for i := range flags {
			flags[i].Value = mask(flags[i].Value)
		}
	}
	return d
}
