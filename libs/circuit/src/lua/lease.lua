-- Grants or renews a probe's lease on a half-open breaker: one alone first, the rest once it has passed.
-- step: { id, leaseMs }
if b.state == 'half_open' then
  local running = 0
  for id, expiry in pairs(b.leases) do
    if expiry <= now then b.leases[id] = nil else running = running + 1 end
  end
  local allowed = b.passed == 0 and 1 or math.max(1, rules.probes - b.passed)
  granted = b.leases[step.id] ~= nil or running < allowed
  if granted then b.leases[step.id] = now + step.leaseMs end
end
return reply(granted)
