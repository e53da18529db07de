-- Prelude: a concurrency meter is a sorted set of reservation ids by when each lease ends. It expires with the last.
local function count_slots(key)
  return call('ZCOUNT', key, whole(now + 1), '+inf')
end

local function lease_slot(key, id, lease_ms)
  call('ZADD', key, whole(now + lease_ms), id)
  call('ZREMRANGEBYSCORE', key, '-inf', whole(now))
  call('PEXPIRE', key, whole(lease_ms))
end
