package sqlsale

import (
	"context"

	"seckill/scenarios"
)

// Audit reads the counter, then the grants. In that order, a timed-out claim
// that lands in between cannot look like a coupon without a holder.
func (s *Base) Audit(ctx context.Context) (audit scenarios.Audit, err error) {
	ctx, cancel := context.WithTimeout(ctx, adminLimit)
	defer cancel()
	if s.scenario.LimitsStock() {
		err = s.pool.QueryRowContext(ctx, s.expand("SELECT issued FROM stock")).Scan(&audit.Issued)
		audit.Counter = new(audit.Issued)
	}
	if err != nil || !s.scenario.LimitsUsers() {
		return audit, err
	}

	rows, err := s.pool.QueryContext(ctx, s.expand("SELECT user_id FROM grants WHERE user_id <> ''")) // all but the marker
	if err != nil {
		return audit, err
	}
	defer func() { _ = rows.Close() }() // Err tells of any error
	audit.Holders = map[string]int64{}
	for rows.Next() {
		var user string
		if err := rows.Scan(&user); err != nil {
			return audit, err
		}
		audit.Holders[user]++
		if !s.scenario.LimitsStock() {
			audit.Issued++
		}
	}
	return audit, rows.Err()
}
