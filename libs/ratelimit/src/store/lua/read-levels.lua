-- Reads meters, and charges nothing.
-- KEYS: each meter
-- ARGV: the meters as JSON, each [kind, pace]
-- Reply: each meter's level
local reply = {}

for i, meter in ipairs(cjson.decode(ARGV[1])) do
  report(reply, meter[1], read_level(i, meter[1], meter[2]))
end
return reply
