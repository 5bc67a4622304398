-- One coupon each, while stock lasts:
--   seckill run --scenario=combined --lua examples/right.lua
local stock, holders, user = KEYS[1], KEYS[2], ARGV[1]

if redis.call('SISMEMBER', holders, user) == 1 then
  return -1 -- already claimed
end
if tonumber(redis.call('GET', stock)) <= 0 then
  return 0 -- sold out
end
redis.call('DECR', stock)
redis.call('SADD', holders, user)
return 1 -- granted
