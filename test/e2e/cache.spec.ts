import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  helloFrom,
  pairs,
  readReply,
  startFleet,
  startRedis,
  startSimulator,
  times,
  waitFor,
} from '../support/index.js';

const CACHE = { cache: { ttl: '10m' } };
const ask = (content) => ({ messages: [{ role: 'user', content }] });

let simulator, redis, fleet;

beforeAll(async () => {
  [simulator, redis] = await Promise.all([startSimulator(), startRedis()]);
  fleet = await startFleet(2, {
    ...pairs(simulator, {
      off: {},
      on: { ...CACHE, a: { price: { input: 1000, output: 1000 } } },
      crowd: CACHE,
      degraded: CACHE,
      stale: { b: false, cache: { ttl: '1ms', staleIfError: '1h' }, staticAnswer: 'Sorry.' },
    }),
    redis: { url: redis.url, timeout: '3s' },
    tiers: { free: { requests: '1000/s' } },
    retry: { attempts: 1 },
  });
});

const chat = async (model, body, headers, replica = fleet[0]) =>
  readReply(await replica.chat({ model, ...body }, headers));
const callsTo = (model) => simulator.calls(model).length;

describe('the cache', () => {
  it('is off unless a route asks', async () => {
    expect([(await chat('off')).cache, (await chat('off')).cache, callsTo('off-a')]).toEqual([
      undefined,
      undefined,
      2,
    ]);
  });

  it.each([true, false])(
    'is shared by replicas, free, and replayed either way (first streamed: %s)',
    async (stream) => {
      const [question, before] = [ask(`either ${stream}`), callsTo('on-a')];
      expect((await chat('on', { ...question, stream })).cache).toBe('miss');
      const hit = {
        cache: 'hit',
        model: 'on-a',
        attempts: 0,
        text: helloFrom('on-a'),
        finish: 'stop',
      };
      expect(await chat('on', { ...question, stream: true }, {}, fleet[1])).toMatchObject(hit);
      const whole = await fleet[1].chat({ model: 'on', ...question });
      expect(whole.headers.get('x-seawall-cost')).toBe('0');
      expect(await readReply(whole)).toMatchObject(hit);
      expect(callsTo('on-a')).toBe(before + 1);
      for (const key of await redis.client.keys('*:cache:*')) {
        expect(await redis.client.ttl(key)).toBeGreaterThan(0);
      }
    },
  );

  it.each([
    ['another user', {}, { 'x-user-id': 'bob' }],
    ['another setting', { temperature: 0 }, {}],
    ['a field that the gateway does not know', { vendor_option: 1 }, {}],
    ['another preferred model', {}, { 'x-seawall-prefer': 'on-b' }],
  ])('misses for %s', async (name, body, headers) => {
    await chat('on', ask(name));
    expect((await chat('on', { ...ask(name), ...body }, headers)).cache).toBe('miss');
  });

  it("misses when a session's history differs", async () => {
    const say = (sessionId) =>
      fleet[0].post('/api/chat', { route: 'on', message: 'again', sessionId });
    const seen = [];
    for (const sessionId of ['one', 'two', 'one']) {
      seen.push((await say(sessionId)).headers.get('x-seawall-cache'));
    }
    expect(seen).toEqual(['miss', 'hit', 'miss']);
  });

  it('serves embeddings', async () => {
    const embed = () => fleet[0].post('/v1/embeddings', { model: 'on', input: 'sea' });
    const [first, second] = [await embed(), await embed()];
    expect([second.headers.get('x-seawall-cache'), await second.text()]).toEqual([
      'hit',
      await first.text(),
    ]);
  });

  it('makes one call for identical misses at once', async () => {
    simulator.script('crowd-a', { firstTokenDelayMs: 1000 });
    const replies = await Promise.all(
      times(10, (index) => chat('crowd', { stream: index % 2 === 0 })),
    );
    expect(replies.map(({ text }) => text)).toEqual(times(10, () => helloFrom('crowd-a')));
    expect(callsTo('crowd-a')).toBe(1);
  });

  it('has a waiting request take over when the first caller leaves', async () => {
    simulator.script('crowd-a', [{ fault: 'silence' }, {}]);
    const leave = new AbortController();
    fleet[0].chat({ model: 'crowd', ...ask('left') }, {}, leave.signal).catch(() => undefined);
    await waitFor(() => simulator.openCalls('crowd-a') === 1);
    const waiting = chat('crowd', ask('left'));
    await waitFor(async () => (await fleet[0].metric('seawall_active_requests')) === 2);
    leave.abort();
    expect(await waiting).toMatchObject({ status: 200, model: 'crowd-a' });
  });

  it.each([
    ['a fallback', { fault: 'server_error' }, false],
    ['a resumed answer', { fault: 'cut' }, true],
    ['a refusal', { fault: 'content_filter' }, false],
    ['an answer over 1 MB', { text: 'x'.repeat(1_100_000) }, false],
  ])('does not store %s', async (name, script, stream) => {
    simulator.script('degraded-a', { ...script, times: 1 });
    expect((await chat('degraded', { ...ask(name), stream })).status).toBe(200);
    expect(await chat('degraded', ask(name))).toMatchObject({
      cache: 'miss',
      text: helloFrom('degraded-a'),
    });
  });

  it('gives a stale answer in an outage, ahead of the static one', async () => {
    await chat('stale');
    await waitFor(async () => (await chat('stale')).cache === 'miss');
    simulator.script('stale-a', { fault: 'server_error' });
    for (const stream of [true, false]) {
      expect(await chat('stale', { stream }, {}, fleet[1])).toMatchObject({
        text: helloFrom('stale-a'),
        degraded: 'stale',
        cache: 'stale',
      });
    }
    expect(await chat('stale', ask('never asked'))).toMatchObject({
      text: 'Sorry.',
      degraded: 'static',
    });
  });
});
