import { afterEach, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { startRedis, type TestRedis } from '../support/index.js';
import { attemptOf, limitsConfig, redisOf, startLimitsReplica } from '../support/limits-replica.js';
import { tally } from '../support/traffic.js';

let redis: TestRedis;
beforeAll(async () => {
  redis = await startRedis();
});
afterEach(() => void jest.restoreAllMocks());

const key = 'k';
const keyWith = (limits?: object, more?: object) => ({
  auth: { keys: [{ name: 'app', key, limits, ...more }] },
});
const user = (id: string, tier = 'free') => ({
  key,
  headers: { 'x-user-id': id, 'x-user-tier': tier },
});

describe.each(['in the process', 'in Redis'])('limits %s', (where) => {
  async function start(settings: object, modelLimits?: object) {
    const state = where === 'in Redis' ? { redis: redisOf(redis) } : {};
    const replica = await startLimitsReplica(limitsConfig({ ...state, ...settings }, modelLimits));
    const reload = (next: object) => replica.live.replace(limitsConfig({ ...state, ...next }));
    return { ...replica, reload };
  }

  it.each([
    ['free', 5],
    ['PRO', 30],
    ['unheard-of', 5],
  ])('gives a user of tier %s %i requests', async (tier, count) => {
    const { call } = await start(keyWith(undefined, { trusted: true }));
    expect((await tally(40, () => call(user('u1', tier)))).ok).toBe(count);
    expect(await call(user('u2', tier))).toBe('ok');
  });

  it("applies both a key's tier and its own limits", async () => {
    const { call, reload } = await start(keyWith({ requests: '3/h' }, { tier: 'free' }));
    expect((await tally(9, () => call({ key }))).ok).toBe(3);
    reload(keyWith({ requests: '30/h' }, { tier: 'free' }));
    expect((await tally(9, () => call({ key }))).ok).toBe(2);
  });

  it("shares a tenant's limit between its users", async () => {
    const tenants = { acme: { requests: '3/h' } };
    const { call } = await start({ ...keyWith({}, { trusted: true, tenant: 'acme' }), tenants });
    expect(await tally(5, (i) => call(user(`u${i}`)))).toEqual({ ok: 3, rate_limit_exceeded: 2 });
  });

  it("reports the tightest of the caller's own rates, on a refusal too", async () => {
    const { begin, exchangeFor } = await start({
      ...keyWith({ requests: '2/h', tokens: '1000/h' }, { trusted: true }),
      global: { requests: '1/h' },
    });
    const first = exchangeFor({ ...user('u'), maxTokens: 90 });
    await begin(first);
    expect(first.limits.allowance).toEqual({
      requests: { limit: 2, remaining: 1, resetMs: 1_800_000 },
      tokens: { limit: 1000, remaining: 900, resetMs: 360_000 },
    });

    const second = exchangeFor({ ...user('u'), maxTokens: 90 });
    const error = await begin(second).catch((refusal) => refusal);
    expect(error.code).toBe('overloaded');
    expect(error.details.retryAfterMs).toBeGreaterThan(3_590_000);
    expect(second.limits.refusal).toEqual({ scope: 'global', limit: 'requests' });
    expect(second.limits.allowance?.requests?.remaining).toBe(1);
  });

  it('refuses as invalid, and at no cost, a request that could never fit', async () => {
    const { call, begin, exchangeFor } = await start(keyWith({ requests: '1/h', tokens: '100/h' }));
    await expect(begin(exchangeFor({ key, maxTokens: 91 }))).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining('at most 100, and this request may need 101'),
    });
    expect(await call({ key, maxTokens: 90 })).toBe('ok');
  });

  it('keeps a small token limit usable for requests that name no cap', async () => {
    const { call, begin, exchangeFor } = await start(keyWith({ tokens: '100/day' }));
    const end = await begin(exchangeFor({ key }));
    expect(await call({ key })).toBe('rate_limit_exceeded');
    await end({ outputTokens: 30 });
    expect(await call({ key }, { outputTokens: 30 })).toBe('ok');
    expect(await call({ key })).toBe('rate_limit_exceeded');
  });

  it('reserves money at the dearest price of the route, cache writes included', async () => {
    const { begin, exchangeFor, gauge } = await start(keyWith({ spend: '1/day' }));
    const end = await begin(exchangeFor({ key, route: 'both', maxTokens: 100 }));
    const series = { scope: 'key', name: 'app', period: 'day' };
    expect(await gauge.spendRatios()).toEqual([{ ...series, ratio: (28 * 20 + 1000) / 1e6 }]);
    await end({ inputTokens: 10, outputTokens: 5 });
    expect(await gauge.spendRatios()).toEqual([{ ...series, ratio: 15 / 1e6 }]);
  });

  it('leaves free models and token counts open when the money is spent', async () => {
    const { call } = await start(keyWith({ spend: '0.001/day' }));
    await call({ key }, { outputTokens: 1000 });
    expect(await call({ key })).toBe('insufficient_quota');
    expect(await call({ key, route: 'free' })).toBe('ok');
    expect(await call({ key, kind: 'count' })).toBe('ok');
  });

  it.each(['0.002/day', '0.002/month'])(
    "counts today's spend when the cap becomes %s",
    async (spend) => {
      const { call, reload } = await start(keyWith({ spend: '5/day' }));
      await call({ key }, { outputTokens: 2000 });
      reload(keyWith({ spend }));
      expect(await call({ key })).toBe('insufficient_quota');
    },
  );

  it('opens a daily budget again at midnight UTC, but not a monthly one', async () => {
    const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.UTC(2031, 1, 27, 23, 59));
    const { call, begin, exchangeFor } = await start(keyWith({ spend: ['1/day', '2/month'] }));
    const waitMs = () => begin(exchangeFor({ key })).catch(({ details }) => details.retryAfterMs);
    await call({ key }, { outputTokens: 1e6 });
    expect(await waitMs()).toBe(60_000);

    clock.mockReturnValue(Date.UTC(2031, 1, 28));
    expect(await call({ key }, { outputTokens: 1e6 })).toBe('ok');
    clock.mockReturnValue(Date.UTC(2031, 2, 1));
    expect(await call({ key })).toBe('ok');
  });

  it('charges a later round of a tool loop for tokens, but not as a request', async () => {
    const { begin, exchangeFor } = await start(keyWith({ requests: '1/h', tokens: '100/day' }));
    const exchange = exchangeFor({ key, maxTokens: 10 });
    for (const remaining of [80, 50, 20]) {
      const end = await begin(exchange);
      expect(exchange.limits.allowance).toMatchObject({
        requests: { remaining: 0 },
        tokens: { remaining },
      });
      await end({ outputTokens: 30 });
      exchange.conversation.round++;
    }
    await expect(begin(exchange)).rejects.toMatchObject({ code: 'rate_limit_exceeded' });
  });

  it('keeps 30% of a global limit from low-priority callers', async () => {
    const keys = [
      { name: 'batch', key: 'low', limits: { priority: 'low' } },
      { name: 'app', key },
    ];
    const { call } = await start({ auth: { keys }, global: { requests: '10/h' } });
    expect(await tally(10, () => call({ key: 'low' }))).toEqual({ ok: 7, overloaded: 3 });
    expect(await tally(10, () => call({ key }))).toEqual({ ok: 3, overloaded: 7 });
  });

  describe("a model's quota", () => {
    async function startWith(modelLimits: object, keyLimits?: object) {
      const replica = await start(keyWith(keyLimits), modelLimits);
      const acquire = (maxTokens = 10, wait = false) => {
        const exchange = replica.exchangeFor({ key, maxTokens });
        return replica.quotas.acquire(exchange, exchange.plan[0].model, { wait });
      };
      return { acquire, attempt: (used) => attemptOf(replica.exchangeFor({ key }), used) };
    }

    it('is given back once for a call that was never made', async () => {
      const { acquire, attempt } = await startWith({ tokens: '100/day', concurrency: 1 });
      const quota = await acquire(90);
      expect(await acquire()).toMatchObject({ refusal: { scope: 'model', limit: 'tokens' } });
      quota.settle(undefined);
      quota.settle(attempt({ outputTokens: 100 }));
      expect((await acquire(90)).granted).toBe(true);
    });

    it('refuses for ever a request that cannot fit it', async () => {
      const { acquire } = await startWith({ tokens: '100/min', maxWait: '1m' });
      expect(await acquire(500, true)).toMatchObject({ granted: false, retryAfterMs: Infinity });
    });

    it('gives low priority 70% of its slots', async () => {
      const { acquire } = await startWith({ concurrency: 10 }, { priority: 'low' });
      expect(await tally(10, async () => (await acquire()).granted)).toEqual({ true: 7, false: 3 });
    });

    it('is waited for only when no other model remains', async () => {
      const { acquire } = await startWith({ concurrency: 1, maxWait: '1m' });
      const held = await acquire();
      const waiting = acquire(10, true);
      expect((await acquire()).granted).toBe(false);
      held.settle(undefined);
      expect((await waiting).granted).toBe(true);
    });
  });

  describe('the retry budget', () => {
    it.each([
      [0, 10],
      [200, 40],
    ])('allows, after %i calls in a second, %i retries', async (calls, allowed) => {
      const { retries } = await start({});
      const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now());
      for (let i = 0; i < calls; i++) retries.noteCall();
      expect((await tally(60, () => retries.allowRetry(0.2))).true).toBe(allowed);
      clock.mockReturnValue(Date.now() + 1000);
      expect((await tally(60, () => retries.allowRetry(0.2))).true).toBe(allowed);
    });

    it('is not used up by one key while another is calling', async () => {
      const { retries } = await start({});
      jest.spyOn(Date, 'now').mockReturnValue(Date.now());
      for (const key of ['careless', 'good']) retries.noteCall(key);
      expect((await tally(60, () => retries.allowRetry(0.2, 'careless'))).true).toBe(5);
      expect(await retries.allowRetry(0.2, 'good')).toBe(true);
    });
  });

  describe('the usage report', () => {
    it('sums calls by day, model, key and tenant', async () => {
      const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.UTC(2031, 0, 31, 23));
      const { call, usage } = await start(keyWith(undefined, { trusted: true }));
      const acme = { key, headers: { 'x-tenant-id': '__proto__\tinc' } };
      await call({ key }, { inputTokens: 1 });
      clock.mockReturnValue(Date.UTC(2031, 1, 1, 1));
      await call(acme, { inputTokens: 10, cachedTokens: 4, outputTokens: 2 });
      await call(acme, { inputTokens: 20, cacheWriteTokens: 5, outputTokens: 3 });

      const { rows, complete } = await usage(2);
      expect(complete).toBe(true);
      expect(rows).toMatchObject([
        { day: '2031-02-01', model: 'paid', key: 'app', tenant: '__proto__\tinc', requests: 2 },
        { day: '2031-01-31', model: 'paid', key: 'app', tenant: null, costUsd: 0.000001 },
      ]);
      expect(rows[0]).toMatchObject({
        inputTokens: 30,
        cachedTokens: 4,
        cacheWriteTokens: 5,
        outputTokens: 5,
      });
      expect((await usage(1)).rows).toHaveLength(1);
    });

    it('lumps made-up tenants together past 200, but never a listed one', async () => {
      const { call, usage } = await start({ tenants: { acme: {} } });
      const callAs = (tenant) => call({ headers: { 'x-tenant-id': tenant } }, { outputTokens: 1 });
      await tally(500, (i) => callAs(`t${i}`));
      await callAs('acme');
      const { rows } = await usage(1);
      expect(rows).toHaveLength(202);
      expect(rows.find(({ tenant }) => tenant === '(other)')?.requests).toBe(300);
      expect(rows.find(({ tenant }) => tenant === 'acme')?.requests).toBe(1);
    });
  });
});

describe('trips to Redis', () => {
  async function start(settings: object) {
    const replica = await startLimitsReplica(limitsConfig({ redis: redisOf(redis), ...settings }));
    return { ...replica, trips: jest.spyOn(replica.fleet, 'run').mock.calls };
  }

  it.each([
    ['no limit', 0, {}],
    ['request limits', 1, { requests: '9/min' }],
    [
      'every kind of limit',
      2,
      { requests: '9/min', tokens: '9000/min', concurrency: 9, spend: '9/day' },
    ],
  ])('under %s number %i for a request', async (_, count, limits) => {
    const { call, trips } = await start({ ...keyWith(limits), global: limits });
    expect(await call({ key })).toBe('ok');
    expect(trips).toHaveLength(count);
  });

  it('are spared for a refusal that is certain, until a reload raises the limit', async () => {
    const { call, trips, live } = await start(keyWith({ requests: '1/h' }));
    await call({ key });
    expect(await tally(50, () => call({ key }))).toEqual({ rate_limit_exceeded: 50 });
    expect(trips).toHaveLength(1);
    live.replace(limitsConfig(keyWith({ requests: '2/h' })));
    expect(await call({ key })).toBe('ok');
  });

  it('are not spared for a refusal that a refund elsewhere may have lifted', async () => {
    const config = limitsConfig({ redis: redisOf(redis), ...keyWith({ tokens: '100/day' }) });
    const [first, second] = [await startLimitsReplica(config), await startLimitsReplica(config)];
    const end = await first.begin(first.exchangeFor({ key, maxTokens: 90 }));
    expect(await second.call({ key, maxTokens: 10 })).toBe('rate_limit_exceeded');
    await end();
    await first.close();
    expect(await second.call({ key, maxTokens: 10 })).toBe('ok');
  });

  it('are not spared when another limit, emptied elsewhere, may call for a longer wait', async () => {
    const settings = {
      ...keyWith(undefined, { trusted: true }),
      tiers: { free: { requests: '2/day' } },
      global: { requests: '3/h' },
    };
    const config = limitsConfig({ redis: redisOf(redis), ...settings });
    const [first, second] = [await startLimitsReplica(config), await startLimitsReplica(config)];
    await first.call(user('ann'));
    await second.call(user('ann'));
    await first.call(user('bob'));
    // The first replica knows that the global limit is spent, but not that Ann's own is.
    expect(await first.call(user('ann'))).toBe('rate_limit_exceeded');
  });

  it('make one retry budget of all replicas', async () => {
    const config = limitsConfig({ redis: redisOf(redis) });
    const replicas = [await startLimitsReplica(config), await startLimitsReplica(config)];
    jest.spyOn(Date, 'now').mockReturnValue(Date.now());
    expect((await tally(40, (i) => replicas[i % 2].retries.allowRetry(0.2))).true).toBe(10);
  });
});
