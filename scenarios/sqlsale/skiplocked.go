package sqlsale

import (
	"context"
	"fmt"
	"strings"

	"seckill/internal/retry"
	"seckill/scenarios"
)

// SkipLocked is safe, and has no counter to queue at: each coupon is a row, made
// beforehand, and a claim locks one that no other claim has.
type SkipLocked struct{ *Base }

// Setup makes a row for each coupon.
func (s SkipLocked) Setup(ctx context.Context) error {
	rows := make([]string, s.stock)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d, NULL)", i+1)
	}
	return s.ensure(ctx, "coupons", "id INT PRIMARY KEY, user_id "+s.dialect.userType, strings.Join(rows, ", "))
}

// Claim takes a free coupon. One that is locked may yet come back, so it is not sold out until none is free.
func (s SkipLocked) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	const free = "SELECT id FROM coupons WHERE user_id IS NULL LIMIT 1"
	return s.transaction(ctx, "READ COMMITTED", func(db *conn) (scenarios.Outcome, error) {
		coupon, err := db.query(free + " FOR UPDATE SKIP LOCKED")
		if err != nil {
			return scenarios.Failed, err
		}
		if coupon != nil {
			_, err := db.exec("UPDATE coupons SET user_id = ? WHERE id = ?", c.User, coupon[0])
			return scenarios.Granted, err
		}
		locked, err := db.query(free)
		if locked != nil {
			return scenarios.Failed, retry.ErrBusy
		}
		return scenarios.SoldOut, err
	})
}

// Audit counts the coupons that have a user.
func (s SkipLocked) Audit(ctx context.Context) (audit scenarios.Audit, err error) {
	ctx, cancel := context.WithTimeout(ctx, adminLimit)
	defer cancel()
	err = s.pool.QueryRowContext(ctx, s.expand("SELECT COUNT(user_id) FROM coupons")).Scan(&audit.Issued)
	return audit, err
}
