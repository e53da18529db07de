import { createHash } from 'node:crypto';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { startHttpServer, times, waitFor } from '../../support/index.js';
import { admin, ask, contentsOf, makeKey, startCompany, TEN_CENTS } from './stage.js';

let company, simulator, tool, one, two;

beforeAll(async () => {
  tool = await startHttpServer();
  company = await startCompany({
    tiers: { free: {} },
    retry: { attempts: 1 },
    breaker: { enabled: false },
    tools: { look_up: { url: tool.url } },
  });
  ({ simulator } = company);
  [one, two] = company.fleet;
});

const usage = async (query, replica = one) => (await admin(replica, `usage?${query}`)).body;
const costs = async (dimension, more = '') =>
  (await usage(`groupBy=${dimension}${more}`)).rows.map((row) => [row[dimension], row.costUsd]);

describe('the usage report', () => {
  const today = Temporal.Now.plainDateISO('UTC');
  const earlier = today.subtract({ months: 2 }).toString();

  beforeAll(async () => {
    const as = (user, tenant, tags) => ({
      'x-user-id': user,
      'x-tenant-id': tenant,
      'x-seawall-tags': tags,
    });
    await ask(one, 'web-key', {}, as('ann', 'acme', 'search, beta'));
    await ask(two, 'web-key', {}, as('ann', 'acme', 'beta,search,,beta'));
    await ask(two, 'web-key', { model: 'b' }, as('=cmd|"x",y', '@globex', '-1;+2'));
    await ask(one, 'web-key');
    // As release 0.1.0 wrote it.
    await company.redis.client.hset(`seawall:v1:{usage}:day:${earlier}`, {
      'requests\ta\tweb\tacme': 3,
      'costNanos\ta\tweb\tacme': 70,
    });
    await waitFor(async () => (await usage('')).total.requests === 4);
  });

  it('groups by any dimensions, with the same total', async () => {
    expect(await costs('model')).toEqual([
      ['a', 0.3],
      ['b', 0.1],
    ]);
    expect(await costs('user')).toEqual([
      [null, 0.1],
      ['=cmd|"x",y', 0.1],
      ['ann', 0.2],
    ]);
    expect(await costs('tag')).toEqual([
      [null, 0.1],
      ['-1;+2', 0.1],
      ['beta', 0.2],
      ['search', 0.2],
    ]);
    expect(await costs('tenant', '&tag=beta')).toEqual([['acme', 0.2]]);
    const { rows, total } = await usage('groupBy=Tag, user,day', two);
    expect(rows.at(-1)).toEqual({
      tag: 'search',
      user: 'ann',
      day: `${today}`,
      ...total,
      requests: 2,
      outputTokens: 200,
      costUsd: 0.2,
    });
    expect(total).toMatchObject({ requests: 4, costUsd: 0.4 });
  });

  it('covers any dates or months', async () => {
    const month = earlier.slice(0, 7);
    expect(await costs('day', `&from=${month}&to=${month}`)).toEqual([[earlier, 7e-8]]);
    expect(await costs('day', `&from=${earlier}`)).toEqual([
      [`${today}`, 0.4],
      [earlier, 7e-8],
    ]);
    expect(await costs('user', `&to=${earlier}&days=1`)).toEqual([[null, 7e-8]]);
    expect((await usage('from=0001-01-01&to=9999-12-31')).total.requests).toBe(7);
  });

  it('is a CSV in which no text becomes a formula, and no cost an exponent', async () => {
    const { text } = await admin(two, `usage?from=${earlier}&groupBy=tenant,user,tag&format=CSV`);
    expect(text.split('\n')).toEqual([
      'tenant,user,tag,requests,inputTokens,cachedTokens,cacheWriteTokens,outputTokens,costUsd',
      ',,,1,0,0,0,100,0.1',
      `'@globex,"'=cmd|""x"",y",'-1;'+2,1,0,0,0,100,0.1`,
      'acme,,,3,0,0,0,0,0.00000007',
      'acme,ann,beta,2,0,0,0,200,0.2',
      'acme,ann,search,2,0,0,0,200,0.2',
      '',
    ]);
  });

  it.each([
    ['group_by=day', 'Did you mean "groupBy"?'],
    ['groupBy=users', 'Did you mean "user"?'],
    ['from=01/02/2027', 'UTC date'],
    ['to=2027-02-30', 'UTC date'],
    ['from=2027-02-02&to=2027-02-01', 'after the last day'],
    ['from=2027-02-02&days=2', 'not both'],
    ['days=2&days=3', 'more than once'],
    ['format=xlsx', 'json, csv'],
  ])('refuses ?%s', async (query, cause) => {
    expect(await admin(one, `usage?${query}`)).toMatchObject({
      status: 400,
      body: { message: expect.stringContaining(cause) },
    });
  });

  it('refuses too many tags before any call', async () => {
    const { status, error } = await ask(
      one,
      'web-key',
      {},
      { 'x-seawall-tags': times(11, String).join() },
    );
    expect([status, error.message]).toEqual([400, expect.stringContaining('up to 10 tags')]);
  });

  it("stays exact past the bound on one key's tags, which takes nothing from another key or from its users", async () => {
    const { key, name } = await makeKey(one, { trusted: true });
    await Promise.all(
      times(210, (index) =>
        ask(one, key, {}, { 'x-seawall-tags': `run-${index}`, 'x-user-id': 'bob' }),
      ),
    );
    await ask(one, 'web-key', {}, { 'x-seawall-tags': 'later' });
    const tags = await costs('tag', `&key=${name}`);
    expect([tags.length, tags[0]]).toEqual([201, ['(other)', 1]]);
    expect(await costs('user', `&key=${name}`)).toEqual([['bob', 21]]);
    expect(await costs('key', '&tag=later')).toEqual([['web', 0.1]]);
  });
});

describe("a request's record", () => {
  const SECRET = 'My neighbour Zebulon keeps card 4111-1111-1111-1111 under the mat';

  it('is shown by the other replica, with each call and what its provider said, and no prompt or key', async () => {
    const message = `Upstream choked on input "${SECRET}" with key provider-key-a`;
    const headers = { 'x-request-id': 'req_of_a', 'content-type': 'application/json' };
    simulator.script('a', [
      { raw: { status: 500, headers, body: JSON.stringify({ error: { message } }) } },
      TEN_CENTS,
    ]);
    simulator.script('b', [
      { ...TEN_CENTS, firstTokenDelayMs: 50, headers: { 'request-id': 'req_of_b' } },
      TEN_CENTS,
    ]);
    const sent = {
      'x-user-id': 'ann@example.com',
      'x-tenant-id': 'acme',
      'x-request-id': 'theirs-1',
      'x-seawall-tags': 't',
    };
    const { id } = await ask(
      one,
      'web-key',
      { stream: true, messages: [{ role: 'user', content: SECRET }] },
      sent,
    );

    const { body: record } = await admin(two, `requests/${id}`);
    expect(record).toMatchObject({
      id,
      callerRequestId: 'theirs-1',
      key: 'web',
      tenant: 'acme',
      user: 'ann@example.com',
      tags: ['t'],
      route: 'default',
      status: 200,
      outcome: 'fallback',
      fallbacks: [{ model: 'a', reason: 'api_error' }],
      calls: [
        {
          model: 'a',
          status: 500,
          providerRequestId: 'req_of_a',
          error: 'Upstream choked on input "[…]" with key [key]',
        },
        { model: 'b', status: 200, providerRequestId: 'req_of_b', result: 'success', costUsd: 0.1 },
      ],
    });
    const [failed, answered] = record.calls;
    const moments = [
      failed.startMs,
      failed.endMs,
      answered.startMs,
      answered.firstTokenMs,
      answered.endMs,
      record.durationMs,
    ];
    expect(moments).toEqual(moments.toSorted((a, b) => a - b));
    expect((await admin(two, 'requests/theirs-1')).body.id).toBe(id);

    const line = await waitFor(() => one.logs.find(({ requestId }) => requestId === id));
    const user = `sha256:${createHash('sha256').update('ann@example.com').digest('hex').slice(0, 16)}`;
    expect(line).toMatchObject({
      tenant: 'acme',
      user,
      callerRequestId: 'theirs-1',
      firstTokenMs: answered.firstTokenMs,
    });
    expect(line.firstTokenMs).toBeGreaterThan(40);
    expect(await contentsOf(company.redis)).not.toMatch(/Zebulon|4111-1111|provider-key/);
    expect(one.output()).not.toMatch(/Zebulon|choked|example\.com/);
  });

  it('is kept for a refusal too, with whoever was refused', async () => {
    const [stranger, lost] = [
      await ask(one, 'wrong'),
      await ask(one, 'web-key', { model: 'nowhere' }),
    ];
    expect((await admin(two, `requests/${stranger.id}`)).body).toMatchObject({
      status: 401,
      message: 'The API key is not valid.',
      calls: [],
    });
    expect((await admin(two, 'requests?kind=refused&key=web&limit=1')).body.requests).toMatchObject(
      [{ id: lost.id, error: 'model_not_found' }],
    );
    expect((await admin(two, 'requests/unknown')).status).toBe(404);
    expect((await admin(two, 'requests?status=500')).status).toBe(400);
  });

  it("outlasts a flood if it is a failure or another key's, in bounded room", async () => {
    const small = { ...company.config, redis: { ...company.config.redis, maxStored: '2mb' } };
    await Promise.all(company.fleet.map((replica) => replica.reload(small)));
    const { key } = await makeKey(one);
    simulator.script('a', [{ fault: 'overloaded' }, TEN_CENTS]);
    const [failure, first, others] = [
      await ask(one, key),
      await ask(one, key),
      await ask(two, 'web-key'),
    ];
    await admin(two, `requests/${first.id}`);
    for (let round = 0; round < 10; round++) {
      await Promise.all(times(25, () => ask(one, key)));
      await admin(one, 'requests?limit=1');
    }
    const statuses = [failure, others, first].map(
      async ({ id }) => (await admin(two, `requests/${id}`)).status,
    );
    expect(await Promise.all(statuses)).toEqual([200, 200, 404]);
    const stored = await company.redis.client.hvals('seawall:v1:{records}:served:batches');
    expect(stored.join('').length).toBeLessThan(0.03 * 2 * 2 ** 20);
  });
});

it("passes the caller's trace on to a tool", async () => {
  const { routes } = company.config;
  await one.reload({
    ...company.config,
    routes: { ...routes, default: { models: ['a'], tools: ['look_up'] } },
  });
  simulator.script('a', [{ toolCalls: [{ name: 'look_up', arguments: {} }] }, {}]);
  const trace = { traceparent: `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`, tracestate: 'x=y' };
  await one.post('/api/chat', { message: 'hi' }, { 'x-api-key': 'web-key', ...trace });
  expect(tool.requests).toMatchObject([{ headers: trace }]);
});
