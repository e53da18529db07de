-- Charges every claim, or none.
-- KEYS: each claim's meter; then the reservation's record, if anything is to be settled
-- ARGV: the claims as JSON, each [kind, pace, capacity, least, most]; the reservation's id
-- Reply: 1 or 0 for granted, then each meter's level
-- Expiry: as in the prelude. A record is removed when it is settled, or after two days.
local claims, id = cjson.decode(ARGV[1]), ARGV[2]
local record = KEYS[#claims + 1]

-- The replica gave up on this command, and has called it off, before Redis came to it.
if record and redis.call('EXISTS', record) == 1 then return { 0 } end

-- The tolerance absorbs rounding in a drained level.
local function room(capacity, level)
  return math.floor(capacity - level + 1e-9)
end

local levels, granted = {}, true
for i = 1, #claims do
  local kind, pace, capacity, least = unpack(claims[i])
  levels[i] = read_level(KEYS[i], kind, pace)
  if least > room(capacity, levels[i]) then granted = false end
end

local reply, taken = { granted and 1 or 0 }, {}
for i = 1, #claims do
  local kind, pace, capacity, _, most = unpack(claims[i])
  local level = levels[i]
  if granted then
    local amount = math.min(most, room(capacity, level))
    level = level + amount
    if kind == SLOTS then
      lease_slot(KEYS[i], id, pace)
    else
      write_level(KEYS[i], kind, pace, level)
    end
    if kind ~= REQUESTS then taken[#taken + 1] = amount end
  end
  report(reply, kind, level)
end

if granted and record then redis.call('SET', record, cmsgpack.pack(taken), 'PX', RECORD_MS) end
return reply
