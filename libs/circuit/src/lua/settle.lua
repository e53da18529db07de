-- Ends a probe. A failure doubles the wait; enough passes close the breaker.
-- step: { id, epoch, verdict? }
local current = b.state == 'half_open' and step.epoch == b.epoch
if current then
  b.leases[step.id] = nil
  -- Slowness fails a probe only when slowness is what opened the breaker.
  if step.verdict == 'failed' or step.verdict == b.openedBy then
    open(math.min(math.max(b.openMs * 2, rules.firstOpenMs), rules.longestOpenMs))
  elseif step.verdict then
    b.passed = b.passed + 1
    if b.passed >= rules.probes then close() end
  end
end
return reply(current)
