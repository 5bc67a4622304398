package redissale

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/retry"
	"seckill/scenarios"
)

// Watch is safe, for the stock and combined scenarios: EXEC does nothing if the
// counter changed after WATCH, and every grant changes the counter. Each claim
// in flight needs a connection of its own.
type Watch struct{ *Base }

// Claim runs WATCH, the reads and MULTI/EXEC, until EXEC goes through.
func (s Watch) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return retry.WhileBusy(ctx, 4*time.Millisecond, 500*time.Millisecond, func() (scenarios.Outcome, error) {
		outcome := scenarios.Failed
		err := s.rdb.Watch(ctx, func(tx *redis.Tx) (err error) {
			outcome, err = s.lookThenGrant(ctx, tx, c)
			return err
		}, s.counter)
		if errors.Is(err, redis.TxFailedErr) {
			return scenarios.Failed, retry.ErrBusy
		}
		return outcome, err
	})
}
