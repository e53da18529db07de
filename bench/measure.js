import { directTarget } from './baselines.js';
import { runLoad, sendOnce, userOf } from './load.js';
import { median } from './support/figures.js';
import { cpuMicroseconds, residentMb } from './support/usage.js';

const FIRST_WARM_UP_RUNS = 20;
/** Each kind of request runs code of its own, and a large one runs it only a few hundred times a second. */
const LATER_WARM_UP_RUNS = 5;
const LEAD_IN_SHARE = 1 / 3;
const DIRECT_SECONDS = 0.3;

const warmed = new WeakSet();

/** Figures by scenario and target: the medians of runs in which they all take turns. */
export async function measure(scenarios, targets, rig, { seconds, runs }) {
  const entrants = [];
  for (const scenario of scenarios) {
    entrants.push(...(await entrantsFor(scenario, targets, rig, seconds)));
  }
  for (let run = 0; run < runs; run++) {
    for (const entrant of run % 2 === 0 ? entrants : entrants.toReversed()) {
      entrant.samples.push(await sample(entrant, rig, seconds));
    }
  }
  const results = {};
  for (const { scenario, name, target, samples } of entrants) {
    const figures = ((results[scenario.name] ??= {})[name] = medians(samples));
    if (!target.checkout) continue;
    // Run by run, since the machine's speed drifts more than two commits differ.
    const own = entrants.find((other) => other.scenario === scenario && other.name === 'seawall');
    figures.ownShare = median(samples.map(({ cpuUs }, run) => own.samples[run].cpuUs / cpuUs));
  }
  return results;
}

/** Two processes of one build can differ by a tenth, for what the compiler made of each. */
export function medianOfRounds(rounds) {
  if (typeof rounds[0] === 'number') return median(rounds);
  const at = (key) => [key, medianOfRounds(rounds.map((round) => round[key]))];
  return Object.fromEntries(Object.keys(rounds[0]).map(at));
}

/** Each target that runs the scenario, warmed up. */
async function entrantsFor(scenario, targets, rig, seconds) {
  rig.upstream.prepare(scenario);
  const entrants = Object.entries(targets)
    .filter(([name, { checkout }]) => checkout || (scenario.only?.includes(name) ?? true))
    .map(([name, target]) => ({ scenario, name, target, request: target.request(scenario) }));
  if (entrants.length === 0) return [];

  await warmUp(entrants, seconds);
  const directMs = await upstreamMs(scenario, rig, Math.min(seconds, DIRECT_SECONDS));
  return entrants.map((entrant) => ({ ...entrant, directMs, samples: [] }));
}

/** In turns, since a process that is left idle while another warms up is slow again for seconds. */
async function warmUp(entrants, seconds) {
  for (const { scenario, request } of entrants) {
    // A refusal needs each user's quota spent, and a hit needs an entry.
    const primed = scenario.status === 200 ? 1 : scenario.users;
    for (let user = 1; user <= primed; user++) await sendOnce(request, userOf(scenario.tier, user));
  }
  // The compiler shares the one core with the load, so a new process takes many seconds to settle.
  const runs = entrants.every(({ target }) => warmed.has(target))
    ? LATER_WARM_UP_RUNS
    : FIRST_WARM_UP_RUNS;
  for (let run = 0; run < runs; run++) {
    for (const { scenario, target, request } of entrants) {
      warmed.add(target);
      await runLoad(request, scenario, Math.min(seconds, 1));
      // The first look at the metrics sends new shapes through shared code, which is then compiled anew.
      await target.afterRun?.();
    }
  }
  for (const entrant of entrants) await checkHeaders(entrant);
}

async function checkHeaders({ scenario, name, request }) {
  const { headers } = await sendOnce(request, userOf(scenario.tier, 1));
  for (const [header, value] of Object.entries(scenario.replyHeaders ?? {})) {
    if (headers.get(header) === value) continue;
    throw new Error(
      `${scenario.name}: ${name} sent ${header}: ${headers.get(header)}, not ${value}.`,
    );
  }
}

/**
 * The upstream's own median time, which is taken off each target's latency. It is measured on one
 * connection, since a queue at the upstream would be taken off too and flatter the fastest target.
 */
async function upstreamMs(scenario, rig, seconds) {
  if (scenario.staysInGateway) return 0;
  const request = directTarget(rig).request(scenario);
  await sendOnce(request);
  const connections = scenario.paceMs ? scenario.connections : 1;
  return (await runLoad(request, { ...scenario, connections }, seconds)).p50Ms;
}

async function sample({ scenario, target, request, directMs }, { redis }, seconds) {
  // Meanwhile the last target, on the same core, finishes collecting its garbage, and this one wakes up.
  await runLoad(request, scenario, seconds * LEAD_IN_SHARE);
  const [before, redisBefore] = [target.pid, redis.pid].map(cpuMicroseconds);
  const load = await runLoad(request, scenario, seconds);
  const [after, redisAfter] = [target.pid, redis.pid].map(cpuMicroseconds);
  await target.afterRun?.();
  return {
    cpuUs: (after - before) / load.requests,
    perSecond: load.requests / load.seconds,
    busyPercent: (after - before) / load.seconds / 10_000,
    addedP50Ms: load.p50Ms - directMs,
    addedP99Ms: load.p99Ms - directMs,
    memoryMb: residentMb(target.pid),
    ...(target.opsUrl && { redisUs: (redisAfter - redisBefore) / load.requests }),
  };
}

function medians(samples) {
  const medianOf = (field) => [field, median(samples.map((one) => one[field]))];
  const cpu = samples.map((one) => one.cpuUs);
  const spreadPercent = (100 * (Math.max(...cpu) - Math.min(...cpu))) / median(cpu);
  return { ...Object.fromEntries(Object.keys(samples[0]).map(medianOf)), spreadPercent };
}
