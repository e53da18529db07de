import { finished } from 'node:stream/promises';
import { SCENARIOS } from '../scenarios.js';
import { median } from '../support/figures.js';
import { residentMb } from '../support/usage.js';
import { allStreamsClosed, call, inParallel, startFor } from './callers.js';

const USERS = 1000;
const SAMPLES = 200;
const READ = [
  ...['small', 'tool-call', 'embeddings', 'session-turn', 'every-limit', 'cache-hit'],
  ...['open-breaker', 'stream', 'messages-to-openai-stream', 'chat-to-anthropic-small'],
  'prompt-200kb',
];
const ABORTED = ['stream-paced', 'responses-to-anthropic-stream'];

/** Mixed traffic, with aborts, as fast as it is served. */
export async function soak(rig, seconds = 600) {
  const mix = SCENARIOS.filter(({ name }) => [...READ, ...ABORTED].includes(name));
  const seawall = await startFor(mix, rig);
  const requests = mix.map((one) => ({
    ...seawall.request(one),
    abort: ABORTED.includes(one.name),
  }));

  const samples = [];
  const sampler = setInterval(
    () => samples.push(residentMb(seawall.pid)),
    (seconds * 1000) / SAMPLES,
  );
  const deadline = Date.now() + seconds * 1000;
  let sent = 0;
  await inParallel(
    32,
    () => Date.now() < deadline,
    async (index) => {
      const request = requests[index % requests.length];
      const reply = await call(request, index % USERS);
      if (request.abort) reply.destroy();
      else await finished(reply.resume());
      if (++sent % 20_000 === 0) await seawall.afterRun();
    },
  );
  clearInterval(sampler);
  await allStreamsClosed(rig.upstream);
  await seawall.stop();

  const fifth = Math.floor(samples.length / 5);
  const [early, late] = [samples.slice(fifth, 2 * fifth), samples.slice(-fifth)].map(median);
  return [
    { measure: `Requests in a soak of ${seconds} s`, value: sent },
    { measure: 'Memory in its last fifth', value: late, unit: ' MB' },
    {
      measure: 'The rise since its second fifth',
      value: 100 * (late / early - 1),
      unit: '%',
      least: 10,
    },
  ];
}
