-- Marks one replica as alive, and counts those that are.
-- KEYS: the replicas, a sorted set of ids by when each lapses; when this Redis's data began
-- ARGV: this replica's id, how long a beat lasts (ms)
-- Reply: the count, and that time (ms). Expiry: with the last beat; the time, after any spend.
local replicas, born, id, lifetime = KEYS[1], KEYS[2], ARGV[1], tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- ZADD goes first: a full Redis refuses only a script's first write, and only one that can grow.
redis.call('ZADD', replicas, now + lifetime, id)
redis.call('ZREMRANGEBYSCORE', replicas, '-inf', now)
redis.call('PEXPIRE', replicas, lifetime)
local born_at = tonumber(redis.call('GET', born) or now)
redis.call('SET', born, string.format('%d', born_at), 'EX', 40 * 86400)
return { redis.call('ZCARD', replicas), born_at }
