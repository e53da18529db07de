-- Extends the leases of running calls, and enters those that Redis has lost or never had.
-- KEYS: each lease's meter
-- ARGV: the length of a lease (ms); each lease's reservation id
-- Reply: the count. Expiry: as in the prelude.
local lease_ms = tonumber(ARGV[1])

for i = 1, #KEYS do lease_slot(KEYS[i], ARGV[i + 1], lease_ms) end
return #KEYS
