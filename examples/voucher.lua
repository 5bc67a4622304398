-- A script with its own key names and codes. docs/service.md runs it unchanged.
local stock, orders, user = 'stock:' .. ARGV[1], 'orders:' .. ARGV[1], ARGV[2]

if tonumber(redis.call('GET', stock)) <= 0 then
  return 1 -- sold out
end
if redis.call('SADD', orders, user) == 0 then
  return 2 -- already claimed
end
redis.call('DECR', stock)
return 0 -- granted
