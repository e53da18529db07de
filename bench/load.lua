-- A wrk script for one thread. It sends one body as many users, checks every reply, and at the
-- deadline lets the requests in flight finish, so that all the CPU spent is for requests counted.
-- Arguments: body file, users, seconds, connections, expected status, text that a reply must hold,
-- the start of each user's name, the header that holds it, text that a whole reply ends with.
-- Prints "drained" when the last reply is in, and one line of JSON when wrk is interrupted.
local ffi = require('ffi')
ffi.cdef('typedef struct { long s, ns; } moment; int clock_gettime(int, moment *);')

local MONOTONIC, NEVER_MS = 1, 3600000
local moment = ffi.new('moment')
local requests, sent, parked = {}, 0, 0
local seconds, connections, wantedStatus, marker, ending, began, worker

-- Read by done(), which runs in another Lua state.
elapsed, unexpected, example = 0, 0, ''

local function now()
  ffi.C.clock_gettime(MONOTONIC, moment)
  return tonumber(moment.s) + tonumber(moment.ns) / 1e9
end

function setup(thread)
  worker = thread
end

function init(args)
  local body = assert(io.open(args[1], 'rb')):read('*a')
  for user = 1, tonumber(args[2]) do
    wrk.headers[args[8]] = args[7] .. user
    requests[user] = wrk.format('POST', nil, nil, body)
  end
  seconds, connections, wantedStatus = tonumber(args[3]), tonumber(args[4]), tonumber(args[5])
  marker, ending = args[6], args[9]
end

function delay()
  began = began or now()
  elapsed = now() - began
  if elapsed < seconds then return 0 end
  parked = parked + 1
  if parked == connections then
    print('drained')
    io.stdout:flush()
  end
  return NEVER_MS
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function response(status, _, body)
  if status == wantedStatus and body:find(marker, 1, true) and body:find(ending, 1, true) then return end
  unexpected = unexpected + 1
  example = status .. ' ' .. body:sub(-300)
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"requests":%d,"seconds":%f,"p50Ms":%f,"p99Ms":%f,"failures":%d}',
    summary.requests, worker:get('elapsed'),
    latency:percentile(50) / 1000, latency:percentile(99) / 1000,
    worker:get('unexpected') + errors.connect + errors.read + errors.write + errors.timeout
  ))
  print(worker:get('example'))
end
