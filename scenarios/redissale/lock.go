package redissale

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/retry"
	"seckill/scenarios"
)

// Lock is safe, for the stock and combined scenarios, as long as no claim
// outlives its lock: one claim at a time checks and writes.
type Lock struct{ *Base }

// A lock that expired may be another claim's by now, so only its holder deletes it.
var unlockScript = redis.NewScript(`
if redis.call('GET', KEYS[1]) == ARGV[1] then
  return redis.call('DEL', KEYS[1])
end
return 0`)

// Setup also loads the script.
func (s Lock) Setup(ctx context.Context) error { return s.setupWith(ctx, unlockScript) }

// Claim waits for the lock, checks and writes, and releases it.
func (s Lock) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return retry.WhileBusy(ctx, 4*time.Millisecond, 500*time.Millisecond, func() (scenarios.Outcome, error) {
		locked, err := s.rdb.SetNX(ctx, s.lock, c.ID, s.lockTTL).Result()
		if err != nil {
			s.unlock(ctx, c)
			return scenarios.Failed, err
		}
		if !locked {
			return scenarios.Failed, retry.ErrBusy
		}
		outcome, err := s.lookThenGrant(ctx, s.rdb, c)
		if outcome != scenarios.Unknown { // a write that may yet land keeps the lock
			s.unlock(ctx, c)
		}
		return outcome, err
	})
}

// unlock runs even after the claim's deadline. If it fails, the lock expires.
func (s Lock) unlock(ctx context.Context, c scenarios.Claim) {
	unlockScript.Run(context.WithoutCancel(ctx), s.rdb, []string{s.lock}, c.ID)
}
