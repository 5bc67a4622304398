package check

import "seckill/scenarios"

// Certain counts the violations that the records so far prove, whatever is still to come.
// Those are grants of too much. Where a cancel could yet explain them, there are none.
func (c *Checker) Certain() map[scenarios.Rule]int64 {
	counts := map[scenarios.Rule]int64{}
	if c.sale.StockCanReturn() {
		return counts
	}
	for _, s := range c.shelves {
		if len(s.named) > 0 { // an order may turn out to be for fewer units
			continue
		}
		if excess := s.grantedUnits - s.sale.Stock; s.sale.HasStock() && excess > 0 {
			counts[scenarios.Oversells] += excess
		}
		if s.sale.HasLimit() && s.pastLimits > 0 {
			counts[scenarios.DoubleGrants] += s.pastLimits
		}
	}
	return counts
}

// countGrant takes a new grant to a user who held that many units before it.
func (s *shelf) countGrant(r *scenarios.Record, held int64) {
	s.grantedUnits += r.Units()
	room := max(s.sale.Allowance()-held, 0)
	s.pastLimits += max(r.Units()-room, 0)
}
