package check

import (
	"slices"
	"time"

	"seckill/scenarios"
)

// Whether a sale put an item's rules to the test.

// ranOut reports whether too little was left for some claim. Selling the last
// coupon is not enough: somebody has to ask for one more.
func (s *shelf) ranOut(h holdings, undersold bool) bool {
	kept := h.kept(h.grants)
	isGone := units(kept)+max(s.demand.LargestUnmet, 1) > s.sale.Stock
	return (isGone || undersold) && s.passedStock(kept)
}

// passedStock reports whether more was asked for than the stock holds. Under a
// per-user rule, only what a user was still allowed counts.
func (s *shelf) passedStock(grants []scenarios.Record) bool {
	if !s.sale.HasLimit() || !s.demand.severalUsers() {
		if s.outcomes[scenarios.Queued] > 0 { // the settled ones are among the unmet
			grants = s.grants
		}
		return units(grants)+s.demand.Unmet > s.sale.Stock
	}

	asked, held := units(grants), map[string]int64{}
	for _, r := range grants {
		if s.demand.TurnedAway[r.User] > 0 {
			held[r.User] += r.Units()
		}
	}
	for user, wanted := range s.demand.TurnedAway {
		if held[user]+wanted <= s.sale.Allowance() {
			asked += wanted
		}
	}
	return asked > s.sale.Stock
}

// usersContended reports whether a grant overlapped another user's bid for the stock.
func (s *shelf) usersContended(grants []scenarios.Record) bool {
	if !s.demand.severalUsers() || s.sale.Stock == 0 {
		return true
	}
	var lastToEnd scenarios.Record
	for i, grant := range inOrderOfSending(grants) {
		if i > 0 && sent(grant) < lastToEnd.End && grant.User != lastToEnd.User {
			return true
		}
		if i == 0 || grant.End > lastToEnd.End {
			lastToEnd = grant
		}
		// A true refusal ends after every grant has begun, so only its start is in question.
		for _, rival := range s.demand.Rivals {
			if rival.User != grant.User && sent(rival) < grant.End {
				return true
			}
		}
	}
	return false
}

// mayBeGoneAt is the earliest that too little can have been left for the largest claim.
func (s *shelf) mayBeGoneAt(h holdings) time.Duration {
	if !s.sale.HasStock() {
		return never
	}
	return newLevels(h.possibly()).firstAbove(s.sale.Stock - s.largestGrantable())
}

func (s *shelf) largestGrantable() int64 {
	if s.sale.HasLimit() {
		return max(min(s.demand.Largest, s.sale.Allowance()), 1)
	}
	return max(s.demand.Largest, 1)
}

// winnerWasRefused reports whether the per-user rule turned a winner's other click
// away while stock remained.
//
// An already_claimed reply names that rule, so it counts unless it began after the
// stock had surely gone. A bare refusal counts only if stock surely remained.
func (s *shelf) winnerWasRefused(h holdings) bool {
	firstGrant := map[string]time.Duration{}
	for _, grant := range slices.Backward(h.grants) { // an unknown claim that was settled makes a winner too
		if _, ok := s.unexplained[grant.User]; ok {
			firstGrant[grant.User] = grant.Start
		}
	}
	for user, since := range firstGrant {
		for _, refusal := range s.unexplained[user] {
			if refusal.End >= since {
				s.demand.addRepeat(&refusal)
			}
		}
	}

	surelyGone := never
	if s.sale.HasStock() && s.sale.Stock > 0 {
		surelyGone = newLevels(h.surely(h.grants)).firstAbove(s.sale.Stock - 1)
	}
	return s.demand.RepeatBegan < surelyGone || s.demand.RepeatEnded < s.mayBeGoneAt(h)
}

// likelyLimit returns what most winners hold, if that is above the limit, nobody holds
// more, and further clicks were told already claimed. Otherwise it returns 0.
func (s *shelf) likelyLimit() int64 {
	var most, atMost int64
	totals := unitsPerUser(s.grants)
	for _, held := range totals {
		if held > most {
			most, atMost = held, 0
		}
		if held == most {
			atMost++
		}
	}
	if most <= s.sale.Allowance() || 2*atMost <= int64(len(totals)) || s.outcomes[scenarios.AlreadyClaimed] < atMost {
		return 0
	}
	return most
}
