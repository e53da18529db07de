-- Gives a page of the entries that changed after a cursor, and notes how far this replica has read.
-- KEYS: the entries, a hash by id; the changes, a sorted set of ids; the readers, a hash by replica
-- ARGV: the cursor; the page's size; this replica's id; how long it counts as a reader (ms)
-- Reply: the checksum; the slowest reader's cursor; the page's last cursor; its ids; their entries
-- Expiry: a reader's as given. Entries never expire.
local entries, changes, readers = KEYS[1], KEYS[2], KEYS[3]
local cursor, size, reader, lease_ms = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- HDEL goes first: a full Redis refuses only a script's first write, and only one that can grow.
redis.call('HDEL', readers, reader)
local slowest, others = tonumber(cursor), redis.call('HGETALL', readers)
for i = 1, #others, 2 do
  local theirs, lapses_at = string.match(others[i + 1], '(%d+) (%d+)')
  if tonumber(lapses_at) < now then
    redis.call('HDEL', readers, others[i])
  else
    slowest = math.min(slowest, tonumber(theirs))
  end
end
redis.call('HSET', readers, reader, string.format('%s %d', cursor, now + lease_ms))
redis.call('PEXPIRE', readers, lease_ms)

local ids = redis.call('ZRANGEBYSCORE', changes, '(' .. cursor, '+inf', 'LIMIT', 0, size)
local checksum = redis.call('ZCARD', changes) .. ' ' .. (redis.call('HGET', entries, 'sum') or 0)
if #ids == 0 then return { checksum, slowest, tonumber(cursor), {}, {} } end
local last = tonumber(redis.call('ZSCORE', changes, ids[#ids]))
return { checksum, slowest, last, ids, redis.call('HMGET', entries, unpack(ids)) }
