-- For each reservation in order, replaces what it took with what was used, and frees its slots.
-- KEYS: for each, each charge's meter; then the reservation's record
-- ARGV: for each, its charges as JSON, each [kind, pace, amount]; the reservation's id; the mode:
--   first     Sent once. With no record, Redis never had the reservation or lost it: charge in full.
--   repeat    An earlier command may have run, or may yet. With no record there is nothing to do.
--   arrears   Use from an outage, which never had a record. May be sent again.
-- Reply: for each a list: each meter's level (0 for slots and headroom), or nothing if it was already settled
-- Expiry: `first` removes the record. The others, which are rare, leave SETTLED for two days.

-- The records that this run has changed, since `values` has them as they were.
local records = {}

local function settle(charges, keys_before, id, mode)
  local index = keys_before + #charges + 1
  local record = KEYS[index]
  local stored = records[record]
  if stored == nil then stored = values[index] end
  if stored == SETTLED then return {} end
  if mode == 'first' then
    call('DEL', record)
  else
    call('SET', record, SETTLED, 'PX', RECORD_MS)
  end
  records[record] = mode ~= 'first' and SETTLED
  if not stored and mode == 'repeat' then return {} end

  local reply, taken = {}, stored and cmsgpack.unpack(stored) or {}
  for i = 1, #charges do
    local key, kind, pace, amount = KEYS[keys_before + i], unpack(charges[i])
    local level = 0
    if kind == SLOTS then
      call('ZREM', key, id)
    elseif kind == HEADROOM then
      read_level(keys_before + i, kind, pace)
      add_headroom(key, pace, -(taken[i] or 0))
      add_headroom(key, -pace, -(taken[i - 1] or 0))
      changed[key] = charges[i]
    else
      level = max(0, read_level(keys_before + i, kind, pace) + amount - (taken[i] or 0))
      levels[key], changed[key] = level, charges[i]
    end
    report(reply, kind, level)
  end
  return reply
end

local replies, keys_before = {}, 0
for i = 1, #ARGV, 3 do
  local charges = cjson.decode(ARGV[i])
  replies[#replies + 1] = settle(charges, keys_before, ARGV[i + 1], ARGV[i + 2])
  keys_before = keys_before + #charges + 1
end

write_levels()
return replies
