-- Puts spend back into an emptied Redis, beneath what has been spent since. The latest reading of a meter wins.
-- KEYS: what has been put back, a hash by meter; then each meter
-- ARGV: for each meter its level, when that was read (ms), and how long it is kept (ms)
-- Reply: each meter's level. Expiry: a meter's as given; the hash with the month's spend.
local restored, levels = KEYS[1], {}

for i = 2, #KEYS do
  local level, read_at, kept_ms = ARGV[3 * i - 5], ARGV[3 * i - 4], ARGV[3 * i - 3]
  local earlier, earlier_at = string.match(redis.call('HGET', restored, KEYS[i]) or '0 0', '(%d+) (%d+)')
  local is_later = tonumber(read_at) > tonumber(earlier_at)
  if is_later then redis.call('HSET', restored, KEYS[i], level .. ' ' .. read_at) end
  levels[i - 1] = redis.call('INCRBY', KEYS[i], string.format('%d', is_later and level - earlier or 0))
  redis.call('PEXPIRE', KEYS[i], kept_ms)
end
redis.call('EXPIRE', restored, 32 * 86400)
return levels
