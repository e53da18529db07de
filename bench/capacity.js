// The figure that sizes a fleet: how many agents' streams one core carries without a stutter.
import { once } from 'node:events';
import { Agent, request as send } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { runLoad, sendOnce, userOf } from './load.js';
import { startPortkeyTarget } from './portkey.js';
import { SCENARIOS } from './scenarios.js';
import { startSeawallTarget } from './seawall.js';
import { median } from './support/figures.js';

const MOST_ADDED_MS = 50;
const FIRST_CALLERS = 20;
const STEP = 1.25;
const WARM_UP_SECONDS = 15;

const [unpaced, paced] = ['agent', 'agent-paced'].map((name) =>
  SCENARIOS.find((scenario) => scenario.name === name),
);
const streamMs = paced.answer.chunks * paced.paceMs;

export async function streamsACore(rig, seconds = 4) {
  const scenarios = [unpaced, paced];
  for (const scenario of scenarios) rig.upstream.prepare(scenario);
  const ours = await capacityOf(await startSeawallTarget(scenarios, rig), rig, seconds);
  const theirs = await capacityOf(await startPortkeyTarget(rig), rig, seconds);
  const measure = "Agents' streams on one core";
  return [
    { measure, value: ours },
    { measure: `${measure}: Portkey`, value: theirs },
    {
      measure: `${measure}, over Portkey's`,
      value: ours / theirs,
      unit: 'x',
      goal: 4,
      higherIsBetter: true,
    },
  ];
}

/** Raises the load until two steps in a row stutter, or carry no more streams. */
async function capacityOf(target, { upstream }, seconds) {
  const request = target.request(paced);
  await sendOnce(request);
  await runLoad(target.request(unpaced), unpaced, WARM_UP_SECONDS);
  await runLoad(request, paced, WARM_UP_SECONDS / 2);
  let most = 0;
  for (let callers = FIRST_CALLERS, misses = 0; misses < 2; callers = Math.ceil(callers * STEP)) {
    const { open, addedMs } = await hold(request, callers, upstream, seconds);
    console.error(`${callers} callers: ${open} streams open, p99 of ${addedMs.toFixed()} ms added`);
    const isMore = addedMs <= MOST_ADDED_MS && open > most;
    [most, misses] = isMore ? [open, 0] : [most, misses + 1];
  }
  await target.stop();
  return most;
}

/** Callers that wait for the gateway hold no stream, so the streams are counted at the provider. */
async function hold(request, callers, upstream, seconds) {
  const agent = new Agent({ keepAlive: true });
  const [gaps, counts] = [[], []];
  let [isMeasuring, isOver] = [false, false];
  const onGap = (ms) => isMeasuring && gaps.push(ms);
  const call = async (_, index) => {
    await sleep((index / callers) * streamMs);
    const user = userOf(paced.tier, 1 + (index % paced.users));
    while (!isOver) await readStream(request, { agent, user, onGap });
  };
  const watch = async () => {
    await sleep(1.5 * streamMs);
    isMeasuring = true;
    for (const end = performance.now() + seconds * 1000; performance.now() < end; await sleep(50)) {
      counts.push(upstream.openStreams());
    }
    [isMeasuring, isOver] = [false, true];
  };
  await Promise.all([watch(), ...Array.from({ length: callers }, call)]);
  agent.destroy();
  const p99 = Float64Array.from(gaps).sort()[Math.floor(0.99 * gaps.length)];
  return { open: median(counts), addedMs: p99 - paced.paceMs };
}

/** Reports the time from each chunk of text to the next. Throws unless all of them come. */
async function readStream({ url, headers, body }, { agent, user, onGap }) {
  const options = { method: 'POST', agent, headers: { ...headers, 'x-user-id': user } };
  const [response] = await once(send(url, options).end(body), 'response');
  let [chunks, lastAt, rest] = [0, 0, ''];
  response.setEncoding('latin1').on('data', (text) => {
    const now = performance.now();
    const events = (rest + text).split('\n\n');
    rest = events.pop();
    for (const event of events) {
      if (!event.includes('"word')) continue;
      if (chunks++ > 0) onGap(now - lastAt);
      lastAt = now;
    }
  });
  await once(response, 'end');
  if (chunks === paced.answer.chunks) return;
  throw new Error(`${url} answered ${response.statusCode} with ${chunks} chunks. ${rest}`);
}
