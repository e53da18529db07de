-- Moves a user's spend from its name without a tenant to its name with one, once a period.
-- KEYS: the name without a tenant; the mark that it has been claimed; the claimant's own name,
--       which for a caller with no tenant is the first
-- ARGV: how long spend is kept (ms)
-- Reply: 1. Expiry: the mark's and the spend's, as given.
local former, claimed, own, kept_ms = KEYS[1], KEYS[2], KEYS[3], ARGV[1]

if not redis.call('SET', claimed, '', 'NX', 'PX', kept_ms) or own == former then return 1 end
local spent = redis.call('GET', former)
if spent then
  redis.call('INCRBY', own, spent)
  redis.call('PEXPIRE', own, kept_ms)
  redis.call('DEL', former)
end
return 1
