-- Marks one replica as alive, and counts those that are.
-- KEYS: the replicas, a sorted set of ids by when each lapses
-- ARGV: this replica's id, how long a beat lasts (ms)
-- Reply: the count. Expiry: with the last beat.
local replicas, id, lifetime = KEYS[1], ARGV[1], tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- ZADD goes first: a full Redis refuses only a script's first write, and only one that can grow.
redis.call('ZADD', replicas, now + lifetime, id)
redis.call('ZREMRANGEBYSCORE', replicas, '-inf', now)
redis.call('PEXPIRE', replicas, lifetime)
return redis.call('ZCARD', replicas)
