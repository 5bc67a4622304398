package redissale

import (
	"context"

	"github.com/redis/go-redis/v9"

	"seckill/scenarios"
)

// StockCapped is safe: Redis runs nothing else while a script runs.
type StockCapped struct{ *Base }

var cappedScript = redis.NewScript(`
if tonumber(redis.call('GET', KEYS[1])) >= tonumber(ARGV[1]) then
  return 'sold_out'
end
redis.call('INCR', KEYS[1])
return 'granted'`)

// Setup also loads the script.
func (s StockCapped) Setup(ctx context.Context) error { return s.setupWith(ctx, cappedScript) }

// Claim runs the script.
func (s StockCapped) Claim(ctx context.Context, _ scenarios.Claim) (scenarios.Outcome, error) {
	return ScriptOutcome(cappedScript.Run(ctx, s.rdb, []string{s.counter}, s.stock))
}
