import { setTimeout as sleep } from 'node:timers/promises';
import { startFloorTarget } from '../baselines.js';
import { runLoad } from '../load.js';
import { scenario } from '../scenarios.js';
import { cpuMicroseconds, peakResidentMb } from '../support/usage.js';
import { allStreamsClosed, call, inParallel, startFor } from './callers.js';

const STREAMS = 5000;
/** Each answer is well under way, since the gateway keeps what it has relayed. */
const pacing = { answer: { chunks: 900 }, atOnce: 300, paceMs: 1000 };
const slow = scenario('open-streams', { stream: true, ...pacing });
const small = scenario('beside-open-streams', {});

/** Holds thousands of streams open, each getting a word a second. */
export async function openStreams(rig, seconds = 10) {
  const seawall = await startFor([slow, small], rig);
  const [peakMb, cpuUs] = await whileOpen(seawall, rig, seconds, async () => [
    peakResidentMb(seawall.pid),
    await cpuOfSmall(seawall),
  ]);
  const floor = await startFloorTarget(rig);
  const floorMb = await whileOpen(floor, rig, seconds, () => peakResidentMb(floor.pid));
  const measure = 'Peak memory with 5,000 open slow streams';
  return [
    { measure, value: peakMb, unit: ' MB', goal: 300, least: 500 },
    { measure: `${measure}: the bare proxy`, value: floorMb, unit: ' MB' },
    { measure: 'CPU for a small request beside those streams', value: cpuUs, unit: ' µs' },
  ];
}

async function whileOpen(target, { upstream }, seconds, read) {
  const request = target.request(slow);
  const replies = [];
  await inParallel(
    500,
    (user) => user < STREAMS,
    async (user) => {
      replies.push((await call(request, user)).resume());
    },
  );
  await sleep(seconds * 1000);
  const reading = await read();

  const open = Math.min(upstream.openStreams(), replies.filter((one) => !one.destroyed).length);
  if (open !== STREAMS) throw new Error(`Only ${open} of ${STREAMS} streams stayed open.`);
  for (const reply of replies) reply.destroy();
  await allStreamsClosed(upstream);
  await target.stop();
  return reading;
}

/** The streams' own CPU is counted in, and they share the provider's pool of connections. */
async function cpuOfSmall(target) {
  const request = target.request(small);
  await runLoad(request, small, 10);
  const before = cpuMicroseconds(target.pid);
  const { requests } = await runLoad(request, small, 3);
  return (cpuMicroseconds(target.pid) - before) / requests;
}
