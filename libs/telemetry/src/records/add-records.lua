-- Adds batches of records to a shelf, and drops the lapsed ones and those that it has no room for.
-- KEYS: the batches, a hash by id; their ids by time; their ids in the order of their text, which is by
--       owner and then by age; each owner's bytes, with the sum of all under the empty name
-- ARGV: the shelf's bytes; how long a batch is kept (ms); then each batch's id and its text.
--       An id is its owner, a space, and the rest.
-- Reply: 1. Expiry: as given, after the last write.
local batches, by_time, by_owner, sizes = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local capacity, kept_ms = tonumber(ARGV[1]), tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
-- What Redis spends on a batch beside its text, and the most that one run drops beyond what it adds.
local OVERHEAD, MOST_DROPPED = 400, 200

local function count(id, bytes)
  local owner = string.match(id, '^%S+')
  if tonumber(redis.call('ZINCRBY', sizes, bytes, owner)) <= 0 then redis.call('ZREM', sizes, owner) end
  redis.call('ZINCRBY', sizes, -bytes, '')
end

local function drop(id)
  count(id, -(redis.call('HSTRLEN', batches, id) + OVERHEAD))
  redis.call('HDEL', batches, id)
  redis.call('ZREM', by_time, id)
  redis.call('ZREM', by_owner, id)
end

for i = 3, #ARGV, 2 do
  local id, text = ARGV[i], ARGV[i + 1]
  if redis.call('HSETNX', batches, id, text) == 1 then
    redis.call('ZADD', by_time, string.format('%d', now + i), id)
    redis.call('ZADD', by_owner, 0, id)
    count(id, #text + OVERHEAD)
  end
end

local lapsed = string.format('%d', now - kept_ms * 1000)
for _, id in ipairs(redis.call('ZRANGEBYSCORE', by_time, '-inf', lapsed, 'LIMIT', 0, MOST_DROPPED)) do drop(id) end

-- The sum is kept below zero, so that the last of the sizes is always the largest owner's.
for _ = 1, #ARGV + MOST_DROPPED do
  if -(redis.call('ZSCORE', sizes, '') or 0) <= capacity then break end
  local largest = redis.call('ZRANGE', sizes, -1, -1, 'WITHSCORES')
  -- Among many small owners the oldest goes, or a newcomer's one long record would never stay.
  local oldest = tonumber(largest[2]) < capacity / 100 and redis.call('ZRANGE', by_time, 0, 0)
    or redis.call('ZRANGEBYLEX', by_owner, '[' .. largest[1] .. ' ', '+', 'LIMIT', 0, 1)
  if not oldest[1] then break end
  drop(oldest[1])
end

for i = 1, #KEYS do redis.call('PEXPIRE', KEYS[i], kept_ms) end
return 1
