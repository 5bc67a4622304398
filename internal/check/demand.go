package check

import (
	"maps"
	"slices"
	"time"

	"seckill/scenarios"
)

// demand is what the refusals show about whether a sale put its rules to the test.
// It takes records in any order, and its size depends only on the stock.
type demand struct {
	// Users holds up to two of the users that the records name.
	Users []string
	// Largest is the most units that a claim asked for.
	Largest int64
	// Unmet is the units of the claims that may have been refused for lack of stock.
	// LargestUnmet is the largest of those claims, and LastUnmet their latest start.
	Unmet, LargestUnmet int64
	LastUnmet           time.Duration
	// TurnedAway holds the units of each user's largest one. It stops at one
	// more user than the stock, which is enough to pass it.
	TurnedAway map[string]int64
	// Rivals holds the earliest such refusal of each of the first two users to get one.
	Rivals []scenarios.Record
	// RepeatBegan is the earliest start of a winner's click that was told already
	// claimed, and RepeatEnded the earliest end of one that was only refused.
	RepeatBegan, RepeatEnded time.Duration
	// NamedAgain is true if a grant named an order that another had named.
	NamedAgain bool
}

func newDemand() demand {
	return demand{TurnedAway: map[string]int64{}, LastUnmet: always, RepeatBegan: never, RepeatEnded: never}
}

func (d *demand) add(r *scenarios.Record, sale *Terms) {
	d.addUser(r.User)
	d.Largest = max(d.Largest, r.Asked())
	if r.Outcome == scenarios.SoldOut || r.Outcome == scenarios.Refused || r.Outcome == scenarios.Queued {
		d.addUnmet(r, sale)
	}
}

// addUnmet takes a claim that may have been refused for lack of stock.
func (d *demand) addUnmet(r *scenarios.Record, sale *Terms) {
	d.addRival(r)
	if sale.HasLimit() && r.Units() > sale.Allowance() {
		return
	}
	d.Unmet += r.Units()
	d.LargestUnmet, d.LastUnmet = max(d.LargestUnmet, r.Units()), max(d.LastUnmet, r.Start)
	d.turnAway(r.User, r.Units(), sale)
}

func (d *demand) addUser(user string) {
	if len(d.Users) < 2 && !slices.Contains(d.Users, user) {
		d.Users = append(d.Users, user)
	}
}

func (d *demand) turnAway(user string, units int64, sale *Terms) {
	if sale.HasStock() && sale.HasLimit() && int64(len(d.TurnedAway)) <= sale.Stock {
		d.TurnedAway[user] = max(d.TurnedAway[user], units)
	}
}

func (d *demand) addRival(r *scenarios.Record) {
	if len(d.Rivals) == 2 && r.Start+r.Lead >= d.Rivals[1].Start+d.Rivals[1].Lead {
		return
	}
	d.Rivals = append(d.Rivals, *r)
	slices.SortFunc(d.Rivals, bySending)
	d.Rivals = slices.CompactFunc(d.Rivals, func(a, b scenarios.Record) bool { return a.User == b.User })
	d.Rivals = d.Rivals[:min(len(d.Rivals), 2)]
}

// addRepeat takes a refusal of a user who is known to have won.
func (d *demand) addRepeat(r *scenarios.Record) {
	if r.Outcome == scenarios.Refused {
		d.RepeatEnded = min(d.RepeatEnded, r.End)
	} else {
		d.RepeatBegan = min(d.RepeatBegan, r.Start)
	}
}

func (d *demand) merge(other demand, sale *Terms) {
	for _, user := range other.Users {
		d.addUser(user)
	}
	d.Largest, d.Unmet = max(d.Largest, other.Largest), d.Unmet+other.Unmet
	d.LargestUnmet, d.LastUnmet = max(d.LargestUnmet, other.LargestUnmet), max(d.LastUnmet, other.LastUnmet)
	for user, units := range other.TurnedAway {
		d.turnAway(user, units, sale)
	}
	for _, r := range other.Rivals {
		d.addRival(&r)
	}
	d.RepeatBegan = min(d.RepeatBegan, other.RepeatBegan)
	d.RepeatEnded = min(d.RepeatEnded, other.RepeatEnded)
	d.NamedAgain = d.NamedAgain || other.NamedAgain
}

func (d demand) clone() demand {
	d.Users, d.Rivals, d.TurnedAway = slices.Clone(d.Users), slices.Clone(d.Rivals), maps.Clone(d.TurnedAway)
	return d
}

// severalUsers is false of a wallet, and of a sale that names no users.
func (d *demand) severalUsers() bool { return len(d.Users) > 1 }
