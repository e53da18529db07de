import { setTimeout as sleep } from 'node:timers/promises';
import { scenario } from '../scenarios.js';
import { peakResidentMb } from '../support/usage.js';
import { allStreamsClosed, call, inParallel, startFor } from './callers.js';

const STREAMS = 5000;
const slow = scenario('open-streams', { stream: true, answer: { chunks: 600 }, paceMs: 1000 });

/** Holds thousands of streams open, each getting a word a second. */
export async function openStreams(rig, seconds = 10) {
  const seawall = await startFor([slow], rig);
  const request = seawall.request(slow);
  const replies = [];
  await inParallel(
    500,
    (user) => user < STREAMS,
    async (user) => {
      replies.push((await call(request, user)).resume());
    },
  );
  await sleep(seconds * 1000);

  const open = Math.min(rig.upstream.openStreams(), replies.filter((one) => !one.destroyed).length);
  if (open !== STREAMS) throw new Error(`Only ${open} of ${STREAMS} streams stayed open.`);
  const value = peakResidentMb(seawall.pid);
  for (const reply of replies) reply.destroy();
  await allStreamsClosed(rig.upstream);
  await seawall.stop();
  return [
    {
      measure: 'Peak memory with 5,000 open slow streams',
      value,
      unit: ' MB',
      goal: 300,
      least: 500,
    },
  ];
}
