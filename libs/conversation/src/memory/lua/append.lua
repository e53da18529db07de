-- Adds an entry to a session and drops those that it outdates. Entries are named by id, so two
-- turns that end at once both land, and neither drops what it has not seen.
-- KEYS[1]  the session: a list of entries, each starting with its id
-- ARGV     the entry, the time to live in ms, then the ids to drop
-- Reply    the number of entries
-- Expiry   the time to live, from now
local key, entry, ttlMs = KEYS[1], ARGV[1], ARGV[2]

redis.call('RPUSH', key, entry)
local index = 0
for position = 3, #ARGV do
  local id = ARGV[position]
  -- The ids come in the list's order, so one pass finds them, and mostly at its head.
  local found, at = redis.call('LINDEX', key, index), index
  while found and string.sub(found, 1, #id) ~= id do
    at = at + 1
    found = redis.call('LINDEX', key, at)
  end
  if found then
    redis.call('LREM', key, 1, found)
    index = at
  end
end
redis.call('PEXPIRE', key, ttlMs)
return redis.call('LLEN', key)
