package lesson

import (
	"maps"
	"slices"
)

// Together makes one lesson of several sales of a service, none of which broke.
func Together(all []*Lesson) *Lesson {
	l := all[0]
	for _, other := range all[1:] {
		l.Exhaustive = l.Exhaustive && other.Exhaustive
		l.Notes = append(l.Notes, "With "+other.claimantsAndStock()+": "+other.Headline)
		for _, note := range other.Notes {
			if !slices.Contains(l.Notes, note) {
				l.Notes = append(l.Notes, note)
			}
		}
	}

	testsLimit := func(each *Lesson) bool { return each.subject.testsLimit() }
	testsStock := func(each *Lesson) bool { return each.subject.testsStock() }
	if l.subject.Rules.HasLimit() && !slices.ContainsFunc(all, testsLimit) {
		l.Notes = append(l.Notes, "These claims cannot test the limit for each user. For that, leave out --claimants and --stock.")
	}
	if l.subject.Rules.HasStock() && !slices.ContainsFunc(all, testsStock) {
		l.Notes = append(l.Notes, "These claims cannot test the stock. For that, leave out --claimants and --stock, and have --setup use $SECKILL_STOCK.")
	}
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
