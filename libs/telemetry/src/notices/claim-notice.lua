-- Gives one replica the job of sending a notice, for as long as it keeps renewing its claim.
-- KEYS: the notice, which holds a replica's id, or `sent`
-- ARGV: this replica's id, or `sent` once it is; how long that holds (ms)
-- Reply: what the notice holds now. Expiry: as given.
local notice, value, kept_ms = KEYS[1], ARGV[1], ARGV[2]

local holder = redis.call('GET', notice)
if holder and holder ~= value and value ~= 'sent' then return holder end
-- DEL goes first: a full Redis refuses only a script's first write, and only one that can grow.
redis.call('DEL', notice)
redis.call('SET', notice, value, 'PX', kept_ms)
return value
