-- Adds one replica's batch of usage to a day, once however often it is sent.
-- KEYS: the day's totals, which also hold the number of each replica's last batch; the day's detail
-- ARGV: the batch as JSON, in the shape that usage.store.ts gives it
-- Reply: 1; or 0, with nothing added, if the replica's earlier batches are gone. Expiry: as given.
local day, detail, batch = KEYS[1], KEYS[2], cjson.decode(ARGV[1])

local last = redis.call('HGET', day, batch.writer)
if batch.followsOthers and not last then return 0 end
if batch.number <= tonumber(last or 0) then return 1 end
redis.call('HSET', day, batch.writer, batch.number)

for i = 1, #batch.totals, 2 do redis.call('HINCRBY', day, batch.totals[i], batch.totals[i + 1]) end
redis.call('PEXPIRE', day, batch.keptMs)

-- The detail also holds each key's count of rows, under the key's name after a #.
local function has_room(key)
  return redis.call('HLEN', detail) < batch.mostRows
    and redis.call('HINCRBY', detail, '#' .. key, 1) <= batch.mostRowsOfAKey
end

for _, row in ipairs(batch.detail) do
  local field, key, field_past_bound, amounts = unpack(row)
  local stored = redis.call('HGET', detail, field)
  if not stored and not has_room(key) then
    field = field_past_bound
    stored = redis.call('HGET', detail, field)
  end
  local i = 0
  for amount in string.gmatch(stored or '', '%d+') do
    i = i + 1
    amounts[i] = amounts[i] + amount
  end
  redis.call('HSET', detail, field, string.format('%d %d %d %d %d %d', unpack(amounts)))
end
redis.call('PEXPIRE', detail, batch.detailKeptMs)
return 1
