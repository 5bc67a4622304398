package sqlsale

import (
	"context"
	"errors"
	"time"

	"seckill/internal/retry"
	"seckill/scenarios"
)

// work is a claim's statements. With an error, its outcome is not looked at.
type work func(db *conn) (scenarios.Outcome, error)

// autocommit does the work on one connection, where each statement is final by itself. After a serialization
// failure or a deadlock it starts over, until the claim's deadline, unless something has been written.
func (s *Base) autocommit(ctx context.Context, do work) (scenarios.Outcome, error) {
	return retry.WhileBusy(ctx, 10*time.Millisecond, time.Second, func() (scenarios.Outcome, error) {
		pooled, err := s.pool.Conn(ctx)
		if errors.Is(err, context.DeadlineExceeded) && s.pool.Stats().InUse > 0 { // it was still in line for the pool
			return scenarios.Shed, nil
		}
		if err != nil {
			return scenarios.Failed, err
		}
		db := &conn{Conn: pooled, base: s, ctx: ctx}
		defer db.release()

		outcome, err := do(db)
		switch {
		case err == nil, errors.Is(err, retry.ErrBusy):
			return outcome, err
		case db.mayHaveWritten:
			return scenarios.Unknown, err
		case s.dialect.isConflict(err):
			return scenarios.Failed, retry.ErrBusy
		}
		return scenarios.Failed, err
	})
}

// transaction does the work between BEGIN and COMMIT, or ROLLBACK unless it is a grant. It starts over as autocommit does.
func (s *Base) transaction(ctx context.Context, level string, do work) (scenarios.Outcome, error) {
	return s.autocommit(ctx, func(db *conn) (scenarios.Outcome, error) {
		db.inTransaction = true
		if err := db.control(false, s.dialect.begin(level)...); err != nil {
			return scenarios.Failed, err
		}
		outcome, err := do(db)
		if err != nil || outcome != scenarios.Granted {
			failed := db.control(false, "ROLLBACK")
			db.inTransaction = failed != nil
			return outcome, err
		}
		err = db.control(true, "COMMIT")
		db.inTransaction = err != nil
		return outcome, err
	})
}
