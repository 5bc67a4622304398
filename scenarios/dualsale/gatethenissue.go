package dualsale

import (
	"context"

	"github.com/redis/go-redis/v9"

	"seckill/scenarios"
	"seckill/scenarios/redissale"
)

// GateThenIssue is safe until something dies between its two steps: then Redis
// has given out a coupon that MongoDB has no record of.
type GateThenIssue struct{ *Base }

var gateScript = redis.NewScript(`
local counter, holders = KEYS[1], KEYS[2]
local user, scenario, stock, ttl = unpack(ARGV)
if scenario ~= 'stock' and redis.call('SISMEMBER', holders, user) == 1 then
  return 'already_claimed'
end
if scenario ~= 'per-user' and tonumber(redis.call('GET', counter)) >= tonumber(stock) then
  return 'sold_out'
end
redis.call('INCR', counter)
redis.call('SADD', holders, user)
redis.call('EXPIRE', holders, ttl)
return 'granted'`)

// Setup creates the counter and the collection, and loads the script.
func (s GateThenIssue) Setup(ctx context.Context) error { return s.setup(ctx, gateScript) }

// Claim passes the gate in Redis, and then writes the record to MongoDB.
func (s GateThenIssue) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	keys := []string{s.counter, s.holders}
	outcome, err := redissale.ScriptOutcome(gateScript.Run(ctx, s.rdb, keys, c.User, string(s.scenario), s.stock, int64(ttl.Seconds())))
	if outcome != scenarios.Granted {
		return outcome, err
	}
	if _, err := s.grants.InsertOne(ctx, grant{Claim: c.ID, User: c.User}); err != nil {
		return scenarios.Unknown, err
	}
	return scenarios.Granted, nil
}

// Audit counts a coupon as issued once it has passed the gate.
func (s GateThenIssue) Audit(ctx context.Context) (scenarios.Audit, error) {
	audit, err := s.Base.Audit(ctx)
	if err == nil {
		audit.Issued = max(audit.Issued, *audit.Counter)
	}
	return audit, err
}
