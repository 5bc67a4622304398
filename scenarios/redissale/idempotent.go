package redissale

import (
	"context"

	"github.com/redis/go-redis/v9"

	"seckill/scenarios"
)

// Idempotent is safe in every scenario, even when claims are resent: each grant
// is kept under its claim's id, so a resend finds its first answer. Refusals
// need no record, since one that is true stays true.
type Idempotent struct{ *Base }

var idempotentScript = redis.NewScript(`
local grants, holders = KEYS[1], KEYS[2]
local claim, user, scenario, stock, ttl = unpack(ARGV)
if redis.call('HEXISTS', grants, claim) == 1 then
  return 'granted'
end
if scenario ~= 'stock' and redis.call('SISMEMBER', holders, user) == 1 then
  return 'already_claimed'
end
if scenario ~= 'per-user' and redis.call('HLEN', grants) >= tonumber(stock) then
  return 'sold_out'
end
redis.call('HSET', grants, claim, user)
redis.call('SADD', holders, user)
redis.call('EXPIRE', grants, ttl)
redis.call('EXPIRE', holders, ttl)
return 'granted'`)

// Setup loads the script.
func (s Idempotent) Setup(ctx context.Context) error { return idempotentScript.Load(ctx, s.rdb).Err() }

// Claim runs the script.
func (s Idempotent) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	keys := []string{s.grants, s.holders}
	return ScriptOutcome(idempotentScript.Run(ctx, s.rdb, keys, c.ID, c.User, string(s.scenario), s.stock, int64(ttl.Seconds())))
}

// Audit reads the grants.
func (s Idempotent) Audit(ctx context.Context) (scenarios.Audit, error) {
	users, err := s.rdb.HVals(ctx, s.grants).Result()
	audit := scenarios.Audit{Issued: int64(len(users)), Holders: map[string]int64{}}
	for _, user := range users {
		audit.Holders[user]++
	}
	return audit, err
}
