package redissale

import (
	"context"

	"github.com/redis/go-redis/v9"

	"seckill/scenarios"
)

// CombinedAtomic is safe: both checks and both writes are one script.
type CombinedAtomic struct{ *Base }

var combinedScript = redis.NewScript(`
if redis.call('EXISTS', KEYS[2]) == 1 then
  return 'already_claimed'
end
if tonumber(redis.call('GET', KEYS[1])) >= tonumber(ARGV[1]) then
  return 'sold_out'
end
redis.call('SET', KEYS[2], ARGV[2], 'EX', ARGV[3])
redis.call('INCR', KEYS[1])
return 'granted'`)

// Setup also loads the script.
func (s CombinedAtomic) Setup(ctx context.Context) error { return s.setupWith(ctx, combinedScript) }

// Claim runs the script.
func (s CombinedAtomic) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	keys := []string{s.counter, s.userKey(c)}
	return ScriptOutcome(combinedScript.Run(ctx, s.rdb, keys, s.stock, c.ID, int64(ttl.Seconds())))
}
