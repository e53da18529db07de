-- Prelude: reads all of KEYS in one command, and writes each changed meter once, however many calls share it.
--   requests, tokens   two doubles, the level and when it was set; expires once it has drained
--   concurrency        as in leases.lua
--   spend              whole nano-dollars in decimal; the key names the period, and outlives it
--   headroom           a MessagePack map of nano-dollars by the minute at which they lapse; expires with the last.
--                      Under the negative minute is what the same calls have been charged on the budget.
-- `pace` is a rate's drain for each millisecond, a lease's length, how long spend is kept, or that minute.
local REQUESTS, SLOTS, SPEND, HEADROOM = 1, 3, 4, 5
-- A reservation's record is what it took from each meter, or SETTLED.
local SETTLED, RECORD_MS = '', '172800000'

local KEYS, floor, min, max = KEYS, math.floor, math.min, math.max
local values = call('MGET', unpack(KEYS))
-- By key. `running` is the sum of a headroom's negative minutes, and `changed` has a meter's kind and pace.
local levels, running, minutes, changed = {}, {}, {}, {}

local function read_headroom(key, value)
  local amounts, held, charged = value and cmsgpack.unpack(value) or {}, 0, 0
  for minute, amount in pairs(amounts) do
    if math.abs(minute) * 60000 <= now then
      amounts[minute] = nil
    elseif minute > 0 then
      held = held + amount
    else
      charged = charged + amount
    end
  end
  minutes[key], running[key] = amounts, charged
  return held
end

local function read_level(index, kind, pace)
  local key, value = KEYS[index], values[index]
  local level = levels[key]
  if level then return level end
  if kind == HEADROOM then
    level = read_headroom(key, value)
  elseif kind == SLOTS then
    level = count_slots(key)
  elseif not value then
    level = 0
  elseif kind == SPEND then
    level = tonumber(value)
  else
    local stored, at = struct.unpack('<dd', value)
    -- After a failover the clock may be behind the one that wrote `at`.
    level = max(0, stored - max(0, now - at) * pace)
  end
  levels[key] = level
  return level
end

local function add_headroom(key, minute, amount)
  local sum = (minutes[key][minute] or 0) + amount
  minutes[key][minute] = sum > 0 and sum or nil
end

local function write_headroom(key)
  local last = 0
  for minute in pairs(minutes[key]) do last = max(last, minute, -minute) end
  if last * 60000 < now + 1 then return call('DEL', key) end
  call('SET', key, cmsgpack.pack(minutes[key]), 'PX', whole(last * 60000 - now))
end

local function write_levels()
  for key, meter in pairs(changed) do
    local kind, pace, level = meter[1], meter[2], levels[key]
    if kind == HEADROOM then
      write_headroom(key)
    elseif kind == SPEND then
      call('SET', key, whole(level), 'PX', whole(pace))
    else
      call('SET', key, struct.pack('<dd', level, now), 'PX', whole(level / pace + 1000))
    end
  end
end

-- A reply holds only integers, so a rate's level goes back as its whole part and its millionths.
local function report(reply, kind, level)
  local units, last = floor(level), #reply
  reply[last + 1] = units
  if kind < SLOTS then reply[last + 2] = math.ceil((level - units) * 1e6) end
end
