package check

import "seckill/scenarios"

// Taken is how many units of an item are gone, by the records so far.
type Taken struct {
	Surely int64
	Likely int64 // with the unknown and queued claims that a correct service could grant
	AtMost int64 // with the shed claims too that may have been applied
}

// Taken has an entry for each item that has been claimed. It changes nothing, so it may be called in mid-sale.
func (c *Checker) Taken() map[string]Taken {
	all := map[string]Taken{}
	for item, s := range c.shelves {
		all[item] = s.takenSoFar(c.cancels)
	}
	return all
}

func (s *shelf) takenSoFar(cancels map[int64][]Cancel) Taken {
	held := s.grantedUnits
	if len(cancels) > 0 {
		cancelled := s.clone()
		cancelled.learnFates(cancels)
		held = units(holdings{grants: cancelled.grants, fates: cancelled.fates}.possibleAtEnd())
	}

	t := Taken{Surely: held, Likely: held, AtMost: held}
	presumed := map[string]int64{}
	for _, r := range s.unknown {
		t.AtMost += r.Units()
		isWithinLimit := !s.sale.HasLimit() || s.heldBy(r.User).units+presumed[r.User]+r.Units() <= s.sale.Allowance()
		isWithinStock := !s.sale.HasStock() || t.Likely+r.Units() <= s.sale.Stock
		if r.Outcome != scenarios.Shed && isWithinLimit && isWithinStock {
			presumed[r.User] += r.Units()
			t.Likely += r.Units()
		}
	}
	return t
}
