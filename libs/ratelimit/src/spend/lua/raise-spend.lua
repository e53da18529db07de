-- Raises each meter to at least an amount.
-- KEYS: each meter
-- ARGV: for each meter the amount, and how long it is kept (ms)
-- Reply: 1. Expiry: as given.
for i = 1, #KEYS do
  local amount, kept_ms = ARGV[2 * i - 1], ARGV[2 * i]
  if tonumber(amount) > tonumber(redis.call('GET', KEYS[i]) or 0) then
    redis.call('SET', KEYS[i], amount, 'PX', kept_ms)
  end
end
return 1
