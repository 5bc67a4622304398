package sqlsale

import (
	"cmp"
	"context"

	"seckill/internal/retry"
	"seckill/scenarios"
)

// Optimistic is safe: its write does nothing if the row's version has changed since it was read.
type Optimistic struct{ *Base }

// Claim reads, writes where the version is the same, and otherwise starts over.
func (s Optimistic) Claim(ctx context.Context, _ scenarios.Claim) (scenarios.Outcome, error) {
	return s.autocommit(ctx, func(db *conn) (scenarios.Outcome, error) {
		row, err := db.query("SELECT issued, version FROM stock WHERE id = 1")
		if row == nil {
			return scenarios.Failed, cmp.Or(err, errNoCounter)
		}
		issued, version := row[0], row[1]
		if issued >= s.stock {
			return scenarios.SoldOut, nil
		}
		changed, err := db.exec("UPDATE stock SET issued = ?, version = ? WHERE id = 1 AND version = ?", issued+1, version+1, version)
		if changed == 0 && err == nil {
			return scenarios.Failed, retry.ErrBusy
		}
		return scenarios.Granted, err
	})
}
