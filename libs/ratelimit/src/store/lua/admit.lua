-- Decides tickets in order, and of each charges every claim or none.
-- KEYS: for each ticket, each claim's meter; then the reservation's record, if it has an id
-- ARGV: for each ticket, its claims as JSON, each [kind, pace, capacity, least, most, usual?, is_cap?];
--       then the reservation's id, which is empty if nothing is to be settled
-- Reply: for each ticket a list: 1 or 0 for granted, then each meter's level; then, if any claim
--        has `usual`, each claim's amount, as limit.store.ts describes it
-- Expiry: as in the prelude. A record is removed when it is settled, or after two days.

-- The tolerance absorbs rounding in a drained level.
local function room(capacity, level)
  return floor(capacity - level + 1e-9)
end

local function portion(most, usual, is_cap, free)
  if not usual or (is_cap and most <= free) then return min(most, free) end
  return min(most, free, max(usual, floor(free / (is_cap and 2 or 8))))
end

-- A headroom claim follows its budget's. While any call runs, it is judged by the two levels together.
local function standing(index, kind, pace)
  local level = read_level(index, kind, pace)
  if kind == HEADROOM and level + running[KEYS[index]] > 0 then return level + levels[KEYS[index - 1]] end
  return level
end

local function admit(claims, keys_before, id, record)
  -- The replica gave up on this ticket, and has called it off, before Redis came to it.
  if record and values[record] then return { 0 } end

  local granted = true
  for i = 1, #claims do
    local kind, pace, capacity, least = unpack(claims[i])
    if least > room(capacity, standing(keys_before + i, kind, pace)) then granted = false end
  end

  local reply, taken, amounts, is_flexible = { granted and 1 or 0 }, {}, {}, false
  for i = 1, #claims do
    local key, kind, pace, capacity, _, most, usual, is_cap = KEYS[keys_before + i], unpack(claims[i])
    is_flexible = is_flexible or usual
    if not granted then
      amounts[i] = running[key] or 0
    elseif kind == HEADROOM then
      local free = max(0, room(capacity, levels[key] + levels[KEYS[keys_before + i - 1]]))
      local amount, on_budget = portion(most, usual, is_cap, free), taken[#taken]
      levels[key], running[key], changed[key] = levels[key] + amount, running[key] + on_budget, claims[i]
      add_headroom(key, pace, amount)
      add_headroom(key, -pace, on_budget)
      amounts[i], taken[#taken + 1] = on_budget + amount, amount
    else
      local amount = portion(most, usual, is_cap, room(capacity, levels[key]))
      levels[key], amounts[i] = levels[key] + amount, amount
      if kind == SLOTS then lease_slot(key, id, pace) else changed[key] = claims[i] end
      if kind ~= REQUESTS then taken[#taken + 1] = amount end
    end
    report(reply, kind, standing(keys_before + i, kind, pace))
  end
  for i = 1, is_flexible and #amounts or 0 do reply[#reply + 1] = amounts[i] end

  if granted and record then call('SET', KEYS[record], cmsgpack.pack(taken), 'PX', RECORD_MS) end
  return reply
end

local replies, decoded, keys_before = {}, {}, 0
for i = 1, #ARGV, 2 do
  local json, id = ARGV[i], ARGV[i + 1]
  local claims = decoded[json] or cjson.decode(json)
  decoded[json] = claims
  local record = id ~= '' and keys_before + #claims + 1
  replies[#replies + 1] = admit(claims, keys_before, id, record)
  keys_before = record or keys_before + #claims
end

write_levels()
return replies
