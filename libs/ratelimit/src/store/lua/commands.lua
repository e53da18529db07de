-- Prelude: how the scripts call Redis.
local call, format = redis.call, string.format

-- Redis may write a Lua number with an exponent, which its own commands then refuse.
local function whole(number)
  return format('%d', number)
end
