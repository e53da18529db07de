import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { scenario } from '../scenarios.js';
import { residentMb } from '../support/usage.js';
import { call, startFor } from './callers.js';

const READERS = 20;
const long = scenario('slow-reader', { stream: true, answer: { chunks: 200_000 } });

/** Offers a 40 MB answer at once to each of some callers who take 10 KB a second. */
export async function slowReader(rig, seconds = 8) {
  const seawall = await startFor([long], rig);
  const request = seawall.request(long);
  // One answer read at full speed brings the heap to its working size.
  await finished((await call(request, 0)).resume());
  const before = residentMb(seawall.pid);

  const replies = await Promise.all(
    Array.from({ length: READERS }, (_, user) => call(request, user)),
  );
  let peak = before;
  for (let tenths = 0; tenths < seconds * 10; tenths++) {
    await sleep(100);
    for (const reply of replies) reply.read(1000);
    peak = Math.max(peak, residentMb(seawall.pid));
  }
  if (replies.some((reply) => reply.destroyed)) throw new Error('A slow reader was cut off.');
  for (const reply of replies) reply.destroy();
  await seawall.stop();
  const value = (peak - before) / READERS;
  return [
    { measure: 'Memory for each slow reader of a 40 MB answer', value, unit: ' MB', least: 4 },
  ];
}
