import { describe, expect, it } from '@jest/globals';
import {
  readEvents,
  simulated,
  startFleet,
  startRedis,
  startSimulator,
  streamedText,
  waitFor,
} from '../support/index.js';

const CHUNKS = 30;
const WHOLE_ANSWER = Array.from({ length: CHUNKS }, (_, index) => `word${index} `).join('');

describe('a replica that gets SIGTERM in the middle of a stream', () => {
  it('fails readiness only, finishes that call and a late one, records their usage and exits with 0', async () => {
    const [simulator, redis] = await Promise.all([startSimulator(), startRedis()]);
    const usage = { input: 10, output: CHUNKS };
    // The stream outlasts the drain delay, so its end depends on the wait for running requests.
    simulator.script('a', [{ chunks: CHUNKS, chunkDelayMs: 120, usage }, { usage }]);
    const [leaving, staying] = await startFleet(2, {
      ...simulated(simulator, { a: 'openai' }, { default: ['a'] }),
      server: { drain: { delay: '2s' } },
      redis: { url: redis.url, timeout: '3s' },
      auth: { adminKey: 'made-up-admin-key' },
    });
    const probe = async (name: string) => (await fetch(`${leaving.url}/health/${name}`)).status;

    const events = readEvents(await leaving.chat({ stream: true }));
    const exited = leaving.stop();
    await waitFor(async () => (await probe('ready')) === 503);
    expect(await probe('live')).toBe(200);
    expect((await leaving.chat()).status).toBe(200);

    expect(streamedText(await events)).toBe(WHOLE_ANSWER);
    expect((await events).at(-1)?.data).toBe('[DONE]');
    expect(await exited).toEqual({ code: 0, signal: null });

    const { rows } = await (await staying.admin('/admin/usage?days=2')).json();
    const total = (field: string) => rows.reduce((sum, row) => sum + row[field], 0);
    expect(['requests', 'inputTokens', 'outputTokens'].map(total)).toEqual([2, 20, 2 * CHUNKS]);
  });
});
