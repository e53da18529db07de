-- Writes each entry, unless Redis has a later version than the one that it is based on.
-- KEYS: as in read-changes.lua. The entries' field `sum` is the sum of their versions.
-- ARGV: for each entry its id, its text, which begins with its version, and the version of its basis
-- Reply: how many were written, and the cursor of the last change. Expiry: none.
local entries, changes = KEYS[1], KEYS[2]
local MODULUS = 2 ^ 48

local function version_of(text)
  return tonumber(string.match(text or '', '^%d+') or 0)
end

-- Cursors follow the clock, so that they go on rising in a Redis that has been emptied.
local time = redis.call('TIME')
local latest = redis.call('ZRANGE', changes, -1, -1, 'WITHSCORES')[2]
local cursor = math.max(tonumber(latest or 0), time[1] * 1e6 + time[2])

local sum, written = tonumber(redis.call('HGET', entries, 'sum') or 0), 0
-- HDEL goes first: a full Redis refuses only a script's first write, and only one that can grow.
redis.call('HDEL', entries, 'sum')
for i = 1, #ARGV, 3 do
  local id, text, basis = ARGV[i], ARGV[i + 1], tonumber(ARGV[i + 2])
  local stored = version_of(redis.call('HGET', entries, id))
  if stored <= basis then
    redis.call('HSET', entries, id, text)
    sum, written = (sum + version_of(text) - stored) % MODULUS, written + 1
  end
  if stored <= basis or not redis.call('ZSCORE', changes, id) then
    cursor = cursor + 1
    redis.call('ZADD', changes, string.format('%d', cursor), id)
  end
end
redis.call('HSET', entries, 'sum', string.format('%d', sum))
return { written, cursor }
