import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Simulator } from '#simulator';
import {
  simulated,
  startFleet,
  startGateway,
  startRedis,
  startSimulator,
  streamEvents,
  waitFor,
  type TestGateway,
  type TestRedis,
} from '../support/index.js';
import { bearer, statusOf, tally } from '../support/traffic.js';

const PRICE = { input: 2, cachedInput: 0.5, cacheWrite: 4, output: 10 };
const NO_RETRY = { retry: { attempts: 1 }, breaker: { enabled: false } };

/** Each name is a key with these limits, and a model and route of its own. */
const LIMITS = {
  hourly: { requests: '100/h' },
  soon: { requests: { rate: '1/s', burst: 1 } },
  debt: { tokens: '100/min' },
  burst: { tokens: '100/min' },
  larger: { tokens: '100/min' },
  budget: { spend: '0.01/day' },
  failing: { concurrency: 2 },
  aborting: { concurrency: 1 },
  whole: { requests: '2/min', concurrency: 1 },
  queued: { concurrency: 1, maxWait: '30s' },
  hasty: { concurrency: 1 },
  billed: { spend: '1/day' },
  cut: { spend: '1/day' },
  hedged: { spend: '1/day' },
};
type Name = keyof typeof LIMITS;

let simulator: Simulator;
let redis: TestRedis;
let fleet: TestGateway[];
/** A replica with much else to do straight after each reply. */
let busy: TestGateway;

const STALL = `import { ServerResponse } from 'node:http';
  const { end } = ServerResponse.prototype;
  ServerResponse.prototype.end = function (...args) {
    end.apply(this, args);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
    return this;
  };`;

beforeAll(async () => {
  [simulator, redis] = await Promise.all([startSimulator(), startRedis()]);
  const model = { type: 'openai' as const, price: PRICE, ...NO_RETRY };
  const models = {
    ...Object.fromEntries(Object.keys(LIMITS).map((name) => [name, model])),
    billed: { ...model, type: 'anthropic' as const },
    failing: { ...model, timeouts: { answer: '300ms' } },
    default: model,
    quick: model,
    quota: { ...model, limits: { requests: '4/h' } },
    bulkhead: { ...model, limits: { concurrency: 2 } },
    spare: model,
  };
  const routes = {
    spill: ['quota', 'spare'],
    walled: ['bulkhead', 'spare'],
    cut: { models: ['cut'], resume: false },
    hedged: { models: ['hedged', 'quick'], hedgeAfter: '100ms' },
  };
  const keys = Object.entries(LIMITS).map(([name, limits]) => ({
    name,
    key: `${name}-key`,
    limits,
  }));
  const config = {
    ...simulated(simulator, models, routes),
    redis: { url: redis.url, timeout: '10s' },
    auth: {
      adminKey: 'admin-key',
      keys: [...keys, { name: 'web', key: 'web-key', trusted: true }],
    },
  };
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(STALL)}` };
  [fleet, busy] = await Promise.all([startFleet(3, config), startGateway(config, { env })]);
});

const ask = (replica: number, name: Name, body?: object, signal?: AbortSignal) =>
  fleet[replica % fleet.length].chat({ model: name, ...body }, bearer(`${name}-key`), signal);
const status = (...args: Parameters<typeof ask>) => statusOf(ask(...args));

/** For a call whose caller has left, and so has had no reply to wait for. */
const settled = () =>
  waitFor(async () => (await redis.client.keys('*:reservation:*')).length === 0);

/** Sends `count` requests at once, and ends the admitted ones only when all are judged. */
async function judgeTogether(count: number, name: Name, body: object) {
  simulator.script(name, { fault: 'silence' });
  const leave = new AbortController();
  const refusals: number[] = [];
  const replies = tally(count, (i) =>
    status(i, name, body, leave.signal).then(
      (code) => refusals.push(code),
      () => 'left',
    ),
  );
  await waitFor(() => refusals.length + simulator.openCalls(name) === count);
  leave.abort();
  await replies;
  await settled();
  return { admitted: simulator.calls(name).length, refusals };
}

async function usageOf(name: Name) {
  const { rows } = await (await fleet[0].admin('/admin/usage')).json();
  return rows.filter(({ key }) => key === name);
}

describe('request limits on three replicas', () => {
  it("admit exactly 5 of a free user's 20 parallel requests", async () => {
    const headers = { ...bearer('web-key'), 'x-user-id': 'ann' };
    expect(await tally(20, (i) => statusOf(fleet[i % 2].chat({}, headers)))).toEqual({
      200: 5,
      429: 15,
    });
  });

  it('admit exactly 100 of 900 parallel requests against 100 an hour', async () => {
    expect(await tally(900, (i) => status(i, 'hourly'))).toEqual({ 200: 100, 429: 800 });
    expect(simulator.calls('hourly')).toHaveLength(100);
    const counts = fleet.map(({ metric }) =>
      metric('rate_limited_total', { scope: 'key', limit: 'requests' }),
    );
    expect((await Promise.all(counts)).reduce((sum, count) => sum + count)).toBe(800);
  });

  it('tell a user of /api/chat what is left, and when to come back', async () => {
    const send = () =>
      fleet[0].post('/api/chat', { message: 'hi' }, { ...bearer('web-key'), 'x-user-id': 'bob' });
    for (const left of [4, 3, 2, 1, 0]) {
      expect((await (await send()).json()).remainingRequests).toBe(left);
    }
    const refused = await send();
    const body = await refused.json();
    expect([refused.status, body.error]).toEqual([429, 'TOO_MANY_REQUESTS']);
    expect(body.retryAfter).toBeLessThanOrEqual(12);
    expect(Object.fromEntries(refused.headers)).toMatchObject({
      'retry-after': String(body.retryAfter),
      'x-ratelimit-limit': '5',
      'x-ratelimit-remaining': '0',
    });
  });

  it('admit a caller who waits out Retry-After', async () => {
    const refused = await waitFor(async () => {
      const reply = await ask(0, 'soon');
      return reply.status === 429 && reply;
    });
    expect(refused.headers.get('x-ratelimit-remaining-requests')).toBe('0');
    await new Promise((resolve) =>
      setTimeout(resolve, Number(refused.headers.get('retry-after')) * 1000),
    );
    expect(await status(1, 'soon')).toBe(200);
  });

  it('spend no request on a refusal by another limit', async () => {
    simulator.script('whole', [{ fault: 'silence' }, {}]);
    const leave = new AbortController();
    const first = status(0, 'whole', {}, leave.signal).catch(() => 'left');
    await waitFor(() => simulator.openCalls('whole') === 1);
    expect(await status(1, 'whole')).toBe(429);
    leave.abort();
    await first;
    await settled();
    expect(await status(2, 'whole')).toBe(200);
  });
});

describe('token limits on three replicas', () => {
  it('refuse on one replica after a call on another used more than it reserved', async () => {
    simulator.script('debt', { usage: { input: 110, output: 10 } });
    expect(await status(0, 'debt', { max_tokens: 10 })).toBe(200);
    const refused = await ask(1, 'debt', { max_tokens: 10 });
    expect(refused.status).toBe(429);
    expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(10);
    expect(simulator.calls('debt')).toHaveLength(1);
  });

  it('admit one of six parallel calls that may each use 60 of 100', async () => {
    const { admitted, refusals } = await judgeTogether(6, 'burst', { max_tokens: 60 });
    expect([admitted, refusals]).toEqual([1, [429, 429, 429, 429, 429]]);
  });

  it('judge a request that names two caps on the larger', async () => {
    expect(await status(0, 'larger', { max_tokens: 1, max_completion_tokens: 10_000 })).toBe(400);
    expect(simulator.calls('larger')).toEqual([]);
  });
});

describe('slots on three replicas', () => {
  it('are freed by a timeout and by an error', async () => {
    simulator.script('failing', [{ fault: 'silence' }, { fault: 'server_error', status: 502 }, {}]);
    expect(await status(0, 'failing')).toBeGreaterThanOrEqual(500);
    expect(await status(1, 'failing')).toBeGreaterThanOrEqual(500);
    expect(await redis.client.keys('*:concurrency:key:failing')).toEqual([]);
    expect(await status(2, 'failing')).toBe(200);
  });

  it('are held through a stream, and freed when its caller leaves', async () => {
    simulator.script('aborting', [{ fault: 'stall', afterChunks: 1 }, {}]);
    const leave = new AbortController();
    const stream = await ask(0, 'aborting', { stream: true }, leave.signal);
    await streamEvents(stream).next();
    expect(await status(1, 'aborting')).toBe(429);
    leave.abort();
    await settled();
    expect(await status(1, 'aborting')).toBe(200);
  });

  it.each([
    ['an answer', {}, false, 200],
    ['a stream', {}, true, 200],
    ['an error', { fault: 'server_error' }, false, 503],
  ])('are free on every replica once the caller has %s', async (_, behaviour, stream, expected) => {
    simulator.script('hasty', behaviour);
    const first = await statusOf(busy.chat({ model: 'hasty', stream }, bearer('hasty-key')));
    expect([first, await status(0, 'hasty')]).toEqual([expected, expected]);
  });

  it('serve a queue spread over the fleet one at a time', async () => {
    simulator.script('queued', { headersDelayMs: 20 });
    expect(await tally(9, (i) => status(i, 'queued'))).toEqual({ 200: 9 });
    expect(simulator.status('queued').peakOpen).toBe(1);
  });
});

describe("a model's own limits on three replicas", () => {
  const answeredBy = async (replica: number, route: string) => {
    const reply = await fleet[replica % 3].chat({ model: route }, bearer('web-key'));
    await reply.arrayBuffer();
    return `${reply.headers.get('x-seawall-model')} ${reply.headers.get('x-seawall-fallback-reason')}`;
  };

  it('spill traffic to the next model, and give 503 where there is none', async () => {
    expect(await tally(12, (i) => answeredBy(i, 'spill'))).toEqual({
      'quota null': 4,
      'spare rate_limited': 8,
    });
    const refused = await fleet[0].chat({ model: 'quota' }, bearer('web-key'));
    expect(refused.status).toBe(503);
    expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(800);
    expect(simulator.calls('quota')).toHaveLength(4);
  });

  it('keep a slow model from holding more than its slots', async () => {
    simulator.script('bulkhead', { headersDelayMs: 300 });
    const answers = await tally(12, (i) => answeredBy(i, 'walled'));
    expect(answers['bulkhead null'] + answers['spare rate_limited']).toBe(12);
    expect(simulator.status('bulkhead').peakOpen).toBe(2);
  });
});

describe('money on three replicas', () => {
  it('never passes a cap under parallel calls that name their max tokens', async () => {
    simulator.script('budget', { headersDelayMs: 100, usage: { input: 6, output: 300 } });
    expect(await tally(30, (i) => status(i, 'budget', { max_tokens: 300 }))).toEqual({
      200: 3,
      429: 27,
    });
    expect(await fleet[1].metric('spend_used_ratio', { name: 'budget' })).toBeCloseTo(0.9036, 9);

    const refused = await ask(0, 'budget', { max_tokens: 300 });
    expect((await refused.json()).error.code).toBe('insufficient_quota');
    expect(refused.headers.get('x-should-retry')).toBe('false');
  });

  it('is the same in the cost header, the usage report and the metrics', async () => {
    simulator.script('billed', {
      usage: { input: 1000, cached: 600, cacheWrite: 100, output: 50 },
    });
    const cost = (300 * 2 + 600 * 0.5 + 100 * 4 + 50 * 10) / 1e6;
    const reply = await ask(0, 'billed');

    expect(Number(reply.headers.get('x-seawall-cost'))).toBe(cost);
    expect(await usageOf('billed')).toMatchObject([
      {
        model: 'billed',
        inputTokens: 1000,
        cachedTokens: 600,
        cacheWriteTokens: 100,
        outputTokens: 50,
        costUsd: cost,
      },
    ]);
    const { metric } = fleet[0];
    expect(await metric('cost_usd_total', { model: 'billed' })).toBeCloseTo(cost, 12);
    expect(await metric('tokens_total', { model: 'billed' })).toBe(1050);
    expect(await fleet[2].metric('spend_used_ratio', { name: 'billed' })).toBeCloseTo(cost, 12);
  });

  it('is charged for a stream that was cut', async () => {
    simulator.script('cut', { fault: 'cut', chunks: 40, afterChunks: 20 });
    await status(0, 'cut', { stream: true });
    const [{ outputTokens, costUsd }] = await usageOf('cut');
    expect(outputTokens).toBeGreaterThan(0);
    expect(await fleet[0].metric('spend_used_ratio', { name: 'cut' })).toBeCloseTo(costUsd, 12);
  });

  it("is charged for a hedge's cancelled loser as well as for its winner", async () => {
    simulator.script('hedged', { fault: 'silence' });
    expect(await status(0, 'hedged')).toBe(200);
    const [loser, winner] = await usageOf('hedged');
    expect([loser.model, winner.model]).toEqual(['hedged', 'quick']);
    expect(loser.costUsd).toBeGreaterThan(0);
    const ratio = await fleet[0].metric('spend_used_ratio', { name: 'hedged' });
    expect(ratio).toBeCloseTo(loser.costUsd + winner.costUsd, 12);
  });
});
