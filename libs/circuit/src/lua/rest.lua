-- Rests a model, or without a reason only steers traffic away from it. Never shortens either.
-- step: { forMs, reason? }
local endsAt = now + step.forMs
if step.reason and endsAt > b.restUntil then
  b.restUntil, b.restReason, changed = endsAt, step.reason, true
elseif not step.reason and endsAt > b.avoidUntil then
  b.avoidUntil, changed = endsAt, true
end
return reply(changed)
