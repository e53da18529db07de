import { once } from 'node:events';
import { request } from 'node:http';
import { expect, it } from '@jest/globals';
import { pairs, startGateway, startRedis, startSimulator, waitFor } from '../support/index.js';

const CALLERS = 60;

it('takes in the connections that queued while it was busy together, not one a turn', async () => {
  const [simulator, redis] = await Promise.all([startSimulator(), startRedis()]);
  const gateway = await startGateway({
    ...pairs(simulator, { default: { b: false } }),
    redis: { url: redis.url, timeout: '3s' },
    global: { requests: '1000/min' },
  });
  await waitFor(() => gateway.metric('redis_up'));
  simulator.script('default-a', { fault: 'silence' });

  gateway.signal('SIGSTOP');
  const body = JSON.stringify({ model: 'default', messages: [{ role: 'user', content: 'hi' }] });
  const calls = Array.from({ length: CALLERS }, () =>
    request(`${gateway.url}/v1/chat/completions`, { method: 'POST', agent: false }).end(body),
  );
  await Promise.all(calls.map((call) => once(call, 'finish')));
  await redis.client.config('RESETSTAT');
  gateway.signal('SIGCONT');
  await waitFor(() => simulator.calls('default-a').length === CALLERS);

  // The requests of one turn are admitted by one script, so the scripts count the turns.
  const counts = (await redis.client.info('commandstats')).matchAll(/cmdstat_eval\w*:calls=(\d+)/g);
  const scripts = [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
  for (const call of calls) call.on('error', () => undefined).destroy();
  expect(scripts).toBeGreaterThan(0);
  expect(scripts).toBeLessThan(CALLERS / 4);
});
