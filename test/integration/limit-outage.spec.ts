import { afterEach, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { startRedis, waitFor, type TestRedis } from '../support/index.js';
import {
  limitsConfig,
  redisOf,
  startLimitsReplica,
  type LimitsReplica,
} from '../support/limits-replica.js';
import { tally } from '../support/traffic.js';

const key = 'k';
let redis: TestRedis;
let replicas: LimitsReplica[] = [];

beforeAll(async () => {
  redis = await startRedis();
});

afterEach(async () => {
  jest.restoreAllMocks();
  await redis.thaw();
  await Promise.all(replicas.map(({ close }) => close()));
});

async function start(count: number, limits: object, settings?: object) {
  const config = limitsConfig({
    redis: redisOf(redis, { timeout: '400ms', ...settings }),
    auth: {
      keys: [
        { name: 'app', key, limits },
        { name: 'probe', key: 'probe', limits: { requests: '1000/s' } },
        { name: 'unlimited', key: 'unlimited' },
      ],
    },
  });
  replicas = await Promise.all(Array.from({ length: count }, () => startLimitsReplica(config)));
  await waitFor(() => replicas.every(({ fleet }) => fleet.up && fleet.replicas === count));
  return replicas;
}

/** Freezes Redis, and lets every replica find that out. */
async function freeze() {
  await redis.freeze();
  await Promise.all(replicas.map(({ call }) => tally(3, () => call({ key: 'probe' }))));
  expect(replicas.map(({ fleet }) => fleet.up)).not.toContain(true);
}

async function thaw() {
  await redis.thaw();
  await waitFor(() => replicas.every(({ fleet }) => fleet.up));
  // What each replica owes takes two trips to arrive, when Redis has yet to learn the script.
  for (let trip = 0; trip < 2; trip++) {
    await Promise.all(replicas.map(({ fleet }) => fleet.call((client) => client.ping())));
  }
}

const spread = (count: number, ask = {}) =>
  tally(count, (i) => replicas[i % replicas.length].call({ key, ...ask }, { outputTokens: 100 }));

/** In micro-dollars of a cap of one dollar, once every replica has said all it has to say. */
async function spentInTheEnd() {
  await Promise.all(replicas.map(({ close }) => close()));
  const reader = await startLimitsReplica(replicas[0].live.current);
  const [{ ratio }] = await reader.gauge.spendRatios();
  const { rows } = await reader.usage(2);
  const reported = rows.reduce((sum, { costUsd }) => sum + costUsd, 0);
  return { limited: Math.round(ratio * 1e6), reported: Math.round(reported * 1e6) };
}

describe('limits while Redis is frozen', () => {
  it('give each replica its share, rounded up, and charge the fleet afterwards', async () => {
    await start(3, { requests: '100/day' });
    await freeze();
    expect(await spread(300)).toEqual({ ok: 102, rate_limit_exceeded: 198 });
    await thaw();
    expect(await spread(30)).toEqual({ rate_limit_exceeded: 30 });
  });

  it('start from what the fleet had used', async () => {
    await start(3, { requests: '100/day' });
    for (let i = 0; i < 60; i++) await replicas[i % 3].call({ key });
    await freeze();
    const { ok } = await spread(300);
    expect(60 + ok).toBeGreaterThanOrEqual(100);
    expect(60 + ok).toBeLessThanOrEqual(103);
  });

  it('keep a spent budget shut', async () => {
    const [{ call, gauge }] = await start(1, { spend: '1/day' });
    await call({ key }, { outputTokens: 1e6 });
    await gauge.spendRatios();
    await freeze();
    expect(await call({ key })).toBe('insufficient_quota');
  });

  it('admit alone a call that fits the limit but not the share', async () => {
    await start(2, { tokens: '100/day' });
    await freeze();
    expect(await spread(6, { maxTokens: 60 })).toEqual({ ok: 2, rate_limit_exceeded: 4 });
  });

  it('count the slots taken before the outage, and enter those taken in it', async () => {
    const [first, second] = await start(2, { concurrency: 4 });
    const hold = ({ begin, exchangeFor }: LimitsReplica) => begin(exchangeFor({ key }));
    await hold(first);
    await freeze();
    await hold(first);
    expect(await first.call({ key })).toBe('rate_limit_exceeded');
    await thaw();
    await hold(second);
    await hold(second);
    expect(await second.call({ key })).toBe('rate_limit_exceeded');
  });

  it('write back spend once, whichever side of the outage each call began and ended on', async () => {
    const [{ begin, exchangeFor, call, usage }] = await start(1, { spend: '1/day' });
    const hold = () => begin(exchangeFor({ key, maxTokens: 5000 }));
    const [endsUnheard, endsWhileDown] = [await hold(), await hold()];

    await redis.freeze();
    await endsUnheard({ outputTokens: 1 });
    const admittedUnheard = call({ key }, { outputTokens: 20 });
    await Promise.all([usage(1), admittedUnheard, freeze()]);
    await endsWhileDown({ outputTokens: 300 });
    await call({ key }, { outputTokens: 4000 });
    const endsAfter = await hold();
    expect(await usage(1)).toMatchObject({
      complete: false,
      rows: [{ outputTokens: 4321 }],
    });

    await thaw();
    await endsAfter({ outputTokens: 50_000 });
    expect(await spentInTheEnd()).toEqual({ limited: 54_321, reported: 54_321 });
  });

  it('strand no slot for an admission whose reply came too late', async () => {
    const [{ call }] = await start(1, { concurrency: 1 });
    await redis.freeze();
    expect(await call({ key })).toBe('ok');
    await thaw();
    await waitFor(async () => (await call({ key })) === 'ok', { timeoutMs: 5000 });
  });

  it('refuse every limited request under whenDown: reject, and no other', async () => {
    const [{ call }] = await start(1, { requests: '9/s', maxWait: '1h' }, { whenDown: 'reject' });
    await freeze();
    expect(await call({ key })).toBe('overloaded');
    expect(await call({ key: 'unlimited' })).toBe('ok');
    await thaw();
    expect(await call({ key })).toBe('ok');
  });

  it("allow each replica its share of the retry budget's floor", async () => {
    const [{ retries }] = await start(2, {});
    await freeze();
    jest.spyOn(Date, 'now').mockReturnValue(Date.now());
    expect((await tally(20, () => retries.allowRetry(0.2))).true).toBe(5);
  });
});

describe('limits when Redis comes back empty', () => {
  it('charge in full a call whose reservation was lost', async () => {
    const [{ begin, exchangeFor, fleet }] = await start(1, { spend: '1/day' });
    const end = await begin(exchangeFor({ key, maxTokens: 5000 }));
    await redis.kill();
    await waitFor(() => !fleet.up);
    await end({ outputTokens: 700 });
    await redis.restart();
    await waitFor(() => fleet.up);
    expect(await spentInTheEnd()).toEqual({ limited: 700, reported: 700 });
  });
});
