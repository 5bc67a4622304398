package lesson

import (
	"cmp"
	"maps"
	"slices"
)

// Together makes one lesson of several sales of a service, none of which broke. It shows the first with a deadlock, or else the first.
func Together(all []*Lesson) *Lesson {
	shown := max(slices.IndexFunc(all, func(each *Lesson) bool { return each.Deadlocks > 0 }), 0)
	l := all[shown]
	for _, other := range slices.Concat(all[:shown], all[shown+1:]) {
		l.Exhaustive = l.Exhaustive && other.Exhaustive
		l.facts = l.facts.Plus(other.facts)
		l.hiddenStep = cmp.Or(l.hiddenStep, other.hiddenStep)
		l.Notes = append(l.Notes, "With "+other.claimantsAndStock()+": "+other.Headline)
		for _, note := range other.Notes {
			if !slices.Contains(l.Notes, note) {
				l.Notes = append(l.Notes, note)
			}
		}
	}

	testsLimit := func(each *Lesson) bool { return each.subject.testsLimit() }
	testsStock := func(each *Lesson) bool { return each.subject.testsStock() }
	l.facts.LimitUntested = l.subject.Rules.HasLimit() && !slices.ContainsFunc(all, testsLimit)
	l.facts.StockUntested = l.subject.Rules.HasStock() && !slices.ContainsFunc(all, testsStock)
	l.judge()
	return l
}

// clicks is how many claims each user has.
func (s Subject) clicks() map[string]int64 {
	clicks := map[string]int64{}
	for _, user := range s.Users {
		clicks[user]++
	}
	return clicks
}

func (s Subject) testsLimit() bool {
	allowed := s.Rules.ClicksToLimit()
	hasRoom := !s.Rules.HasStock() || s.Rules.SampleGrants() > allowed
	return hasRoom && slices.Max(slices.Collect(maps.Values(s.clicks()))) > allowed
}

func (s Subject) testsStock() bool {
	var wanted int64
	for _, clicks := range s.clicks() {
		if s.Rules.HasLimit() {
			clicks = min(clicks, s.Rules.ClicksToLimit())
		}
		wanted += clicks
	}
	return wanted > s.Rules.SampleGrants()
}
