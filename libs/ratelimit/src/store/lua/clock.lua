-- Prelude: `now`, in milliseconds on Redis's clock, the only one that every replica shares.
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000
