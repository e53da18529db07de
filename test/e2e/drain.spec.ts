import { beforeAll, expect, it } from '@jest/globals';
import {
  readReply,
  simulated,
  startGateway,
  startSimulator,
  times,
  waitFor,
} from '../support/index.js';

let simulator;
beforeAll(async () => void (simulator = await startSimulator()));

it('ends a stream that outlasts the drain time in an error event, and exits with 0', async () => {
  simulator.script('endless', { chunks: 1000, chunkDelayMs: 100 });
  const gateway = await startGateway({
    ...simulated(simulator, { endless: 'openai' }),
    server: { drain: { timeout: '300ms' } },
  });
  const response = await gateway.chat({ model: 'endless', stream: true });
  expect(await gateway.stop()).toEqual({ code: 0, signal: null });
  expect(await readReply(response)).toMatchObject({
    finish: undefined,
    error: { code: 'overloaded' },
  });
});

it('exits although callers keep coming, and answers each request that it took', async () => {
  simulator.script('busy', { firstTokenDelayMs: 100 });
  const gateway = await startGateway(simulated(simulator, { busy: 'openai' }));
  const statuses = [];
  const callers = times(8, async () => {
    // Until the port has closed.
    for (let call = 0; call < 300; call++) {
      statuses.push((await readReply(await gateway.chat({ model: 'busy' }))).status);
    }
  });
  const refused = Promise.allSettled(callers);
  await waitFor(() => statuses.length > 16);

  expect(await gateway.stop()).toEqual({ code: 0, signal: null });
  expect((await refused).map(({ status }) => status)).toEqual(times(8, () => 'rejected'));
  expect(statuses).toEqual(simulator.calls('busy').map(() => 200));
});

it('keeps an idle connection longer than a load balancer does', async () => {
  const gateway = await startGateway(simulated(simulator, { idle: 'openai' }));
  expect((await gateway.chat({ model: 'idle' })).headers.get('keep-alive')).toBe('timeout=620');
});
