-- Reads a shelf's batches from the newest back, for as long as one run may take, and gives those with a text.
-- KEYS: as in add-records.lua
-- ARGV: the time to go back from, exclusive; the text, which may be empty; how long a batch is kept (ms)
-- Reply: the time to go on from, or '' at the end; then the batches
local batches, by_time = KEYS[1], KEYS[2]
local before, text, kept_ms = ARGV[1], ARGV[2], tonumber(ARGV[3])
local MOST_BATCHES, MOST_BYTES = 200, 256 * 1024

local lapsed = string.format('%d', redis.call('TIME')[1] * 1e6 - kept_ms * 1000)
local ids = redis.call('ZREVRANGEBYSCORE', by_time, '(' .. before, lapsed, 'WITHSCORES', 'LIMIT', 0, MOST_BATCHES)
local reply, bytes = { '' }, 0
for i = 1, #ids, 2 do
  local batch = redis.call('HGET', batches, ids[i]) or ''
  if string.find(batch, text, 1, true) then reply[#reply + 1] = batch end
  reply[1], bytes = ids[i + 1], bytes + #batch
  if bytes > MOST_BYTES then break end
end
return reply
