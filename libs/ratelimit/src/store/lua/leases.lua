-- Prelude: a concurrency meter is a sorted set of reservation ids by when each lease ends. It expires with the last.
local call, format = redis.call, string.format

-- Redis may write a Lua number with an exponent, which its own commands then refuse.
local function whole(number)
  return format('%d', number)
end

local function count_slots(key)
  return call('ZCOUNT', key, whole(now + 1), '+inf')
end

local function lease_slot(key, id, lease_ms)
  call('ZADD', key, whole(now + lease_ms), id)
  call('ZREMRANGEBYSCORE', key, '-inf', whole(now))
  call('PEXPIRE', key, whole(lease_ms))
end
