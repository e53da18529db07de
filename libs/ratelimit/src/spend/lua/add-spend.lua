-- Adds one replica's batch of spend that had no reservation, once however often it is sent.
-- KEYS: the number of the last batch taken from this replica; then each meter
-- ARGV: this batch's number; then for each meter its amount, and how long it is kept (ms)
-- Reply: each meter's level. Expiry: a meter's as given; the batch number after a week.
local writer, batch = KEYS[1], ARGV[1]

local is_new, levels = tonumber(batch) > tonumber(redis.call('GET', writer) or 0), {}
if is_new then redis.call('SET', writer, batch, 'EX', '604800') end
for i = 2, #KEYS do
  local amount = is_new and ARGV[2 * i - 2] or '0'
  levels[i - 1] = redis.call('INCRBY', KEYS[i], amount)
  if levels[i - 1] == tonumber(amount) then redis.call('PEXPIRE', KEYS[i], ARGV[2 * i - 1]) end
end
return levels
