-- Adds entries to the audit trail, and keeps the latest. One that is there already changes nothing.
-- KEYS: the trail, a sorted set by time
-- ARGV: how many entries are kept; then each entry's time (ms) and its JSON
-- Reply: 1. Expiry: none.
local trail, kept = KEYS[1], tonumber(ARGV[1])

-- The trim goes first: a full Redis refuses only a script's first write, and only one that can grow.
redis.call('ZREMRANGEBYRANK', trail, 0, -kept - 1)
redis.call('ZADD', trail, unpack(ARGV, 2))
return 1
