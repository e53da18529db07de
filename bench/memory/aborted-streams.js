import { scenario } from '../scenarios.js';
import { peakResidentMb } from '../support/usage.js';
import { allStreamsClosed, call, inParallel, startFor } from './callers.js';

const STREAMS = 3000;
const slow = scenario('aborted-streams', {
  stream: true,
  promptBytes: 200_000,
  answer: { chunks: 2000 },
  paceMs: 50,
});

/** Leaves each stream at its first chunk. The prompts add up to more than twice the heap. */
export async function abortedStreams(rig) {
  const seawall = await startFor([slow], rig, ['--max-old-space-size=256']);
  const request = seawall.request(slow);
  let halfway;
  await inParallel(
    32,
    (index) => index < STREAMS,
    async (index) => {
      const body = request.body.replace('harbour', `harbour ${index}`);
      (await call({ ...request, body }, index)).destroy();
      if (index === STREAMS / 2) halfway = peakResidentMb(seawall.pid);
    },
  );
  await allStreamsClosed(rig.upstream);
  const peak = peakResidentMb(seawall.pid);
  await seawall.stop();
  return [
    {
      measure: 'Peak memory over 3,000 aborted 200 KB streams, heap capped at 256 MB',
      value: peak,
      unit: ' MB',
    },
    // Keeping the prompts of those streams would take 300 MB.
    { measure: 'Its rise over the last 1,500', value: peak - halfway, unit: ' MB', least: 50 },
  ];
}
