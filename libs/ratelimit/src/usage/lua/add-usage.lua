-- Adds one replica's batch of usage to a day's totals, once however often it is sent.
-- KEYS: the day's hash; the number of the last batch taken from this replica
-- ARGV: this batch's number; how long a day is kept (ms); then pairs of a field and an amount
-- Reply: 1. Expiry: the day's as given; the batch number after a week.
local day, writer = KEYS[1], KEYS[2]
local batch, kept_ms = ARGV[1], ARGV[2]

if tonumber(batch) <= tonumber(redis.call('GET', writer) or 0) then return 1 end
redis.call('SET', writer, batch, 'EX', '604800')
for i = 3, #ARGV, 2 do redis.call('HINCRBY', day, ARGV[i], ARGV[i + 1]) end
redis.call('PEXPIRE', day, kept_ms)
return 1
