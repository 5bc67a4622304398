-- Atomic, and still wrong. It takes a coupon before it looks at the user, so
-- every repeated click burns one:
--   seckill run --scenario=combined --lua examples/wrong.lua
local stock, holders, user = KEYS[1], KEYS[2], ARGV[1]

if tonumber(redis.call('GET', stock)) <= 0 then
  return 0 -- sold out
end
redis.call('DECR', stock)
if redis.call('SADD', holders, user) == 0 then
  return -1 -- already claimed
end
return 1 -- granted
