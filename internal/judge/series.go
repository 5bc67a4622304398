package judge

import (
	"maps"

	"seckill/internal/check"
	"seckill/scenarios"
)

// Series judges the sales of one strategy together. A rule holds if one sale had all that
// it takes, and no sale left it in doubt. Tests are never borrowed between sales.
type Series struct {
	// Hunt is true if its sales are many and small. Those that are in doubt are then left out.
	Hunt bool

	sum     Case
	rulings map[scenarios.Rule]Ruling
	sales   int // that began

	unsettled bool  // a sale was left out for its unknown claims
	Excused   int64 // how many were left out for a request from before their reset
}

// With returns the verdict as it would be with one more sale.
func (s Series) With(c Case) Verdict {
	s.rulings = maps.Clone(s.rulings)
	s.Add(c)
	return s.Verdict()
}

// Add judges a sale, and adds it to the others.
func (s *Series) Add(c Case) Verdict {
	s.sum.Failed = s.sum.Failed || c.Failed
	s.sum.Interrupted = s.sum.Interrupted || c.Interrupted
	v := Sale(c)
	if c.Unbegun {
		return v
	}

	found, rulings := v.Found, maps.Clone(v.Rules)
	if s.Hunt {
		s.leaveOutIfInDoubt(v, &found, rulings)
	}
	if s.sales == 0 {
		s.sum.Terms, s.sum.Open, s.sum.Faulty, s.sum.Unfired = c.Terms, c.Open, c.Faulty, c.Unfired
		s.sum.Found, s.rulings = check.Sum(found), rulings
	} else {
		s.sum.Found = check.Sum(s.sum.Found, found)
		s.combine(rulings)
	}
	if c.Unfired == "" {
		s.sum.Unfired = ""
	}
	s.sum.LaterContests += c.LaterContests
	s.sales++
	return v
}

func (s *Series) combine(later map[scenarios.Rule]Ruling) {
	for _, rule := range scenarios.Rules() {
		a, inEarlier := s.rulings[rule]
		b, inLater := later[rule]
		if !s.Hunt { // a hunt's only round is the sale that broke
			b.Round = s.sales
		}
		if inEarlier || inLater {
			s.rulings[rule] = a.plus(b)
		}
	}
}

func (r Ruling) plus(later Ruling) Ruling {
	sum := Ruling{State: max(r.State, later.State), Violation: r.Plus(later.Violation), Round: r.Round}
	sum.Counted = r.Counted && later.Counted || sum.Count > 0
	if r.Count == 0 {
		sum.Round = later.Round
	}
	switch {
	case r.Reason == Disturbed || later.Reason == Disturbed:
		sum.Reason = Disturbed
	case r.State > later.State:
		sum.Reason = r.Reason
	case r.State < later.State:
		sum.Reason = later.Reason
	case r.State == Untested: // the sale that came closest says what is still missing
		sum.Reason = max(r.Reason, later.Reason)
	default:
		sum.Reason = graver(r.Reason, later.Reason)
	}
	return sum
}

// leaveOutIfInDoubt makes a hunt's sale no evidence, and no obstacle to the evidence of the others.
func (s *Series) leaveOutIfInDoubt(v Verdict, found *check.Findings, rulings map[scenarios.Rule]Ruling) {
	isExcused := v.ExcusedByLateRequest()
	if !isExcused && found.Unsettled == 0 && !v.Reason.Unhealthy() && v.Reason != AllShed {
		return
	}
	if isExcused {
		s.Excused++
	}
	s.unsettled = s.unsettled || found.Unsettled > 0
	found.Tested, found.Unsettled = check.Tested{}, 0

	for rule, r := range rulings {
		if r.Reason == LateRequest {
			r.Counted = true
		}
		if r.State == Held || r.Reason == LateRequest || r.Reason == Unsettled || r.Reason == MayBeApplied || r.Reason == GrantedNothing {
			r.State, r.Reason = Untested, NoContest
		}
		rulings[rule] = r
	}
}

// ExcusedByLateRequest reports whether a violation was put down to a request from before the sale's reset.
func (v Verdict) ExcusedByLateRequest() bool {
	for _, ruling := range v.Rules {
		if ruling.Reason == LateRequest {
			return true
		}
	}
	return false
}

// Verdict is that of the sales so far.
func (s *Series) Verdict() Verdict {
	v := conclude(s.sum, s.rulings)
	if s.Hunt && v.Status == scenarios.Held && v.Contests == 0 {
		v.Status, v.Reason = scenarios.Inconclusive, NoContest
	}
	if v.Reason == NoContest && s.unsettled {
		v.Reason = AlwaysUnsettled
	}
	return v
}
