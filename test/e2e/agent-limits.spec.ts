import { beforeAll, describe, expect, it } from '@jest/globals';
import { simulated, startFleet, startRedis, startSimulator, times } from '../support/index.js';

const PRICE = { input: 4, output: 20 };
const LIMITS = {
  ample: { spend: '20/day' },
  low: { spend: '1/day' },
  capped: { spend: '0.4/day' },
  tiny: { spend: '0.1/day' },
  rate: { tokens: '100000/min' },
  crowd: { spend: '0.5/day' },
  greedy: { spend: '2/day' },
  spent: { spend: '1/day' },
  daily: { requests: '1/day' },
};

describe.each(['with Redis', 'without'])('a request for 128,000 tokens, %s,', (mode) => {
  let simulator,
    fleet,
    turn = 0;

  beforeAll(async () => {
    simulator = await startSimulator();
    const redis = mode === 'without' ? undefined : { url: (await startRedis()).url, timeout: '5s' };
    const opus = { type: 'anthropic', price: PRICE, maxOutput: 128_000 };
    fleet = await startFleet(redis ? 2 : 1, {
      ...simulated(simulator, { opus, short: { ...opus, maxOutput: 16_000 } }),
      redis,
      auth: { keys: Object.entries(LIMITS).map(([name, limits]) => ({ name, key: name, limits })) },
    });
  });

  async function ask(key, model = 'opus') {
    const body = { model, max_tokens: 128_000, messages: [{ role: 'user', content: 'Go.' }] };
    const response = await fleet[turn++ % fleet.length].post('/v1/messages', body, {
      'x-api-key': key,
    });
    const { error } = await response.json();
    const { status, headers } = response;
    return {
      status,
      error,
      headers,
      lowered: headers.get('x-seawall-max-tokens'),
      sent: simulator.calls(model).at(-1)?.body.max_tokens,
    };
  }

  it('keeps its cap where that fits', async () => {
    expect(await ask('ample')).toMatchObject({ status: 200, sent: 128_000, lowered: null });
  });

  it('reserves only the cap that is sent', async () => {
    expect(await ask('capped', 'short')).toMatchObject({
      status: 200,
      sent: 16_000,
      lowered: null,
    });
  });

  it.each([
    ['low', 50_000],
    ['rate', 100_000],
  ])('gets a lower cap on the %s key, and is told', async (key, most) => {
    const { status, sent, lowered } = await ask(key);
    expect([status, lowered]).toEqual([200, String(sent)]);
    expect(sent).toBeGreaterThan(8192);
    expect(sent).toBeLessThan(most);
  });

  it('is refused where not even 8,192 tokens can ever fit', async () => {
    expect(await ask('tiny')).toMatchObject({
      status: 400,
      error: { message: expect.stringMatching(/at most \$0.1, .* need \$0.16/) },
    });
  });

  it('waits while running calls fill the budget', async () => {
    simulator.script('opus', { firstTokenDelayMs: 200 });
    const replies = await Promise.all(times(7, () => ask('crowd')));
    expect(replies.map(({ status }) => status)).toEqual(times(7, () => 200));
    expect(simulator.status('opus').peakOpen).toBeLessThanOrEqual(3);
  });

  it('never passes the budget, though every answer fills its cap', async () => {
    const earlier = simulator.calls('opus').length;
    simulator.script('opus', { firstTokenDelayMs: 100, usage: { input: 1, output: 8192 } });
    const replies = await Promise.all(times(30, () => ask('greedy')));
    const calls = simulator.calls('opus').slice(earlier);
    const dollars = (tokens) => (tokens * PRICE.output) / 1e6;
    for (const { startedAt } of calls) {
      const begun = calls.filter((call) => call.startedAt <= startedAt);
      const atWorst = begun.reduce(
        (sum, call) => sum + (call.endedAt <= startedAt ? 8192 : call.body.max_tokens),
        0,
      );
      expect(dollars(atWorst)).toBeLessThanOrEqual(2);
    }
    expect(calls).toHaveLength(Math.floor(2 / dollars(8192)));
    const refusals = replies
      .filter(({ status }) => status !== 200)
      .map(({ error }) => error.details.error_code);
    expect(new Set(refusals)).toEqual(new Set(['insufficient_quota']));
  });

  it('is refused at once by a budget that is spent, with the amounts and the advice not to retry', async () => {
    simulator.script('opus', { usage: { input: 0, output: 45_000 } });
    await ask('spent');
    const { status, headers, error } = await ask('spent');
    expect(status).toBe(429);
    expect(error.message).toMatch(
      /\$0.1 of \$1, and it may need \$0.16\d*. It starts again at \S+T00:00:00/,
    );
    expect(headers.get('x-should-retry')).toBe('false');
  });

  it('is told not to sleep through a rate that takes hours to refill', async () => {
    await ask('daily');
    const { status, headers } = await ask('daily');
    expect([status, headers.get('x-should-retry')]).toEqual([429, 'false']);
  });
});
