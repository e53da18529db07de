// A breaker is there to spare callers a bad wait, and no caller may turn it against the others.
import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  helloFrom,
  pairs,
  readReply,
  startFleet,
  startHttpServer,
  startRedis,
  startSimulator,
  streamEvents,
  times,
  waitFor,
} from '../support/index.js';
import { bearer, countEach, paced, tally } from '../support/traffic.js';

let simulator, fleet;
let isDown = false;

function crashesOnPoison({ body }, response) {
  const choices = [{ message: { content: 'Hi' }, finish_reason: 'stop' }];
  const fails = isDown || body.includes('poison');
  setTimeout(
    () =>
      response
        .writeHead(fails ? 500 : 200)
        .end(JSON.stringify(fails ? { error: { message: 'Oops' } } : { choices })),
    20,
  );
}

beforeAll(async () => {
  const [redis, provider] = await Promise.all([startRedis(), startHttpServer(crashesOnPoison)]);
  simulator = await startSimulator();
  const alone = (breaker) => ({ a: { breaker }, b: false });
  const slow = { minimumCalls: 2, slowCall: '100ms', openFor: '1m' };
  const config = pairs(simulator, {
    blip: alone({ openFor: { first: '300ms', max: '1m' } }),
    users: alone({ openFor: '1m' }),
    quiet: alone({ openFor: '1m' }),
    streaming: alone({ openFor: '1m' }),
    slow: alone(slow),
    slowFirst: { a: { breaker: slow } },
    lateStart: { a: { breaker: slow } },
    thoughtful: { a: { breaker: slow } },
    long: alone({ minimumCalls: 2, openFor: '300ms' }),
    hedged: { hedgeAfter: '500ms', a: { breaker: { openFor: '1s' } } },
  });
  for (const route of ['blip', 'users', 'quiet']) {
    config.providers[`${route}-a`].baseUrl = provider.url;
  }
  fleet = await startFleet(2, {
    ...config,
    redis: { url: redis.url, timeout: '3s' },
    auth: {
      adminKey: 'admin-key',
      keys: ['good', 'careless'].map((name) => ({ name, key: name, trusted: true })),
    },
    tiers: { free: {} },
    retry: { attempts: 1 },
  });
});

const ask = async (model, { key = 'good', index = 0, content = 'hi', headers, ...body } = {}) =>
  readReply(
    await fleet[index % 2].chat(
      { model, messages: [{ role: 'user', content }], ...body },
      { ...bearer(key), ...headers },
    ),
  );
const status = async (...args) => (await ask(...args)).status;
const poison = (model, index) =>
  status(model, {
    key: 'careless',
    content: 'poison',
    index,
    headers: { 'x-user-id': `u${index}` },
  });

/** Both replicas first tell the fleet what they have seen, and then read it back. */
async function reportOf(route) {
  let reports;
  for (const replica of [...fleet, ...fleet]) {
    reports = await (await replica.admin('/admin/breakers')).json();
  }
  return reports.find(({ model }) => model === `${route}-a`);
}

describe('on a route of one model, a caller whose prompts crash it', () => {
  it('does not keep it shut for another after a blip', async () => {
    isDown = true;
    await tally(12, (index) => status('blip', { index, key: index % 2 ? 'good' : 'careless' }));
    isDown = false;
    await waitFor(async () => (await reportOf('blip')).state === 'half_open');
    // On a busy machine, the wait after a failed probe may be over before the report is read.
    const statuses = new Set();
    await waitFor(async () => {
      statuses.add(await poison('blip', 0));
      return (await reportOf('blip')).state === 'open';
    });
    expect([...statuses]).toEqual([503]);
    const [good] = await Promise.all([
      paced(15, 2, (index) => status('blip', { index })),
      paced(60, 2, (index) => poison('blip', index)),
    ]);
    expect(countEach(good)).toEqual({ 200: 30 });
  });

  it('does not open it through many users of its key', async () => {
    await status('users');
    await reportOf('users');
    await tally(40, (index) => poison('users', index));
    expect(await reportOf('users')).toMatchObject({ state: 'closed', failedCalls: 1 });
  });

  it('opens it only for its own key, where nobody else has called of late', async () => {
    await tally(40, (index) => poison('quiet', index));
    expect((await reportOf('quiet')).state).toBe('open');
    expect(await tally(10, (index) => status('quiet', { index }))).toEqual({ 200: 10 });
    expect((await reportOf('quiet')).state).toBe('closed');
  });

  it("does not open it while another's stream is running", async () => {
    simulator.script('streaming-a', [
      { chunks: 300, chunkDelayMs: 100 },
      { fault: 'server_error' },
    ]);
    const stream = streamEvents(
      await fleet[1].chat({ model: 'streaming', stream: true }, bearer('good')),
    );
    await stream.next();
    await reportOf('streaming');
    await tally(40, (index) => poison('streaming', index));
    expect(await reportOf('streaming')).toMatchObject({ state: 'closed', goodCalls: 0 });
    await stream.return();
  });
});

describe('a model that is only slow', () => {
  const SLOW = { chunks: 1, firstTokenDelayMs: 400 };
  async function openOn(route, behaviour, body) {
    simulator.script(`${route}-a`, behaviour);
    await tally(2, () => status(route, body));
    return (await reportOf(route)).state;
  }

  it('is still called where there is no other', async () => {
    expect(await openOn('slow', SLOW)).toBe('open');
    expect(await tally(20, (index) => status('slow', { index }))).toEqual({ 200: 20 });
  });

  it('is called after the other has failed', async () => {
    expect(await openOn('slowFirst', SLOW)).toBe('open');
    expect((await ask('slowFirst')).model).toBe('slowFirst-b');
    simulator.script('slowFirst-b', { fault: 'server_error' });
    expect(await ask('slowFirst')).toMatchObject({ model: 'slowFirst-a', attempts: 2 });
  });

  it('counts as slow for a late first token, however long the stream, unless it was thinking', async () => {
    const late = { chunks: 2000, firstTokenDelayMs: 400 };
    expect(await openOn('lateStart', late, { stream: true })).toBe('open');
    expect(
      await openOn('thoughtful', { ...late, usage: { reasoning: 1000 } }, { stream: true }),
    ).toBe('closed');
  });
});

it('lets traffic back while the first probe is still being answered', async () => {
  simulator.script('long-a', [
    { fault: 'server_error', times: 2 },
    { firstTokenDelayMs: 40_000 },
    {},
  ]);
  await tally(2, () => status('long'));
  await waitFor(async () => (await reportOf('long')).state === 'half_open');
  const leave = new AbortController();
  // The replica whose report that was. The other's wait may end a moment later.
  fleet[1].chat({ model: 'long' }, bearer('good'), leave.signal).catch(() => undefined);
  await waitFor(() => simulator.openCalls('long-a') === 1);
  await waitFor(async () => (await status('long')) === 200, { intervalMs: 100 });
  expect(await tally(20, (index) => status('long', { index }))).toEqual({ 200: 20 });
  expect(simulator.openCalls('long-a')).toBe(1);
  leave.abort();
});

it('notices a hung model behind a hedge, answers every request, and keeps it out through its probes', async () => {
  await Promise.all(times(20, () => ask('hedged')));
  simulator.script('hedged-a', { fault: 'silence' });
  const headers = { 'x-seawall-timeout': '15s' };
  const texts = await paced(30, 6, async (index) => (await ask('hedged', { index, headers })).text);
  expect(countEach(texts)).toEqual({ [helloFrom('hedged-b')]: 180 });
  expect((await reportOf('hedged')).state).not.toBe('closed');
});
