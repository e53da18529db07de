import { beforeAll, describe, expect, it } from '@jest/globals';
import { parseConfig } from '#config';
import { VENDORS } from '#providers';
import {
  readReply,
  simulated,
  startGateway,
  startHttpServer,
  startRedis,
  startSimulator,
} from '../support/index.js';
import { contentsOf } from './company/stage.js';

const CARD = '4111111111111111';
const KEY = `sk-ant-api03-${'x7Q2'.repeat(10)}`;
const LEAK = /4111|x7Q2|TICKET-/;

let simulator, redis, gateway, policy;
let answer = () => ({ action: 'allow' });

beforeAll(async () => {
  [simulator, redis] = await Promise.all([startSimulator(), startRedis()]);
  policy = await startHttpServer(({ body }, response) => {
    const given = answer(JSON.parse(body));
    if (given) response.writeHead(given.status ?? 200).end(JSON.stringify(given));
  });
  const tool = await startHttpServer((_, response) => response.end(`{"card":${CARD}}`));
  gateway = await startGateway({
    ...simulated(
      simulator,
      { a: 'openai', b: 'anthropic' },
      {
        default: { models: ['a', 'b'], guards: ['secrets'], tools: ['look_up'] },
        cached: { models: ['a'], guards: ['secrets'], cache: { ttl: '1m' } },
        strict: { models: ['a'], guards: ['cards'], tools: ['look_up'] },
        asked: { models: ['a'], guards: ['secrets', 'policy'] },
      },
    ),
    redis: { url: redis.url, timeout: '5s' },
    retry: { attempts: 1 },
    auth: { adminKey: 'made-up-admin-key' },
    tools: { look_up: { url: tool.url } },
    guards: {
      secrets: { find: ['API_KEY', 'card', { pattern: String.raw`TICKET-\d+` }], action: 'mask' },
      cards: { find: ['card'], action: 'block' },
      policy: {
        url: policy.url,
        timeout: '1500ms',
        headers: { authorization: 'Bearer guard-key' },
      },
    },
  });
});

const say = async (model, content) =>
  readReply(await gateway.chat({ model, messages: [{ role: 'user', content }] }));
const sentTo = (provider) => JSON.stringify(simulator.calls(provider).at(-1).body);

describe('a mask', () => {
  const input = { card: Number(CARD), [KEY]: 'TICKET-7' };
  const call = { name: 'look_up', arguments: JSON.stringify(input) };
  const long = `${'Some words. '.repeat(5000)}${KEY}`;

  it.each([
    [
      '/v1/chat/completions',
      {
        messages: [
          { role: 'user', content: long },
          { role: 'assistant', tool_calls: [{ id: 'c1', type: 'function', function: call }] },
          { role: 'tool', tool_call_id: 'c1', content: CARD },
        ],
      },
    ],
    [
      '/v1/messages',
      {
        max_tokens: 64,
        system: CARD,
        messages: [
          { role: 'user', content: long },
          { role: 'assistant', content: [{ type: 'tool_use', id: 'c1', name: 'look_up', input }] },
          { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c1', content: CARD }] },
        ],
      },
    ],
    [
      '/v1/responses',
      {
        instructions: CARD,
        input: [
          { role: 'user', content: long },
          { type: 'function_call', call_id: 'c1', ...call },
          { type: 'function_call_output', call_id: 'c1', output: CARD },
        ],
      },
    ],
    ['/api/chat', { model: undefined, message: `${CARD} ${KEY} TICKET-7`, sessionId: 's' }],
  ])(
    'covers every part of a request to %s, at the first provider and the next',
    async (path, body) => {
      simulator.script('a', [{ fault: 'overloaded' }, {}]);
      const response = await gateway.post(path, { model: 'default', ...body });
      expect([response.status, response.headers.get('x-seawall-model')]).toEqual([200, 'b']);
      for (const sent of [sentTo('a'), sentTo('b')]) {
        expect(sent).not.toMatch(LEAK);
        for (const kind of ['card', 'api_key', 'pattern']) {
          expect(sent).toContain(`[masked ${kind}]`);
        }
      }
      await gateway.admin('/admin/requests');
      expect((await contentsOf(redis)) + gateway.output()).not.toMatch(/4111111111|x7Q2/);
    },
  );

  it('is the same each time, and comes before the cache', async () => {
    const replies = [
      await say('cached', `Pay with ${CARD}`),
      await say('cached', 'Pay with 4242 4242 4242 4242'),
    ];
    expect(replies.map(({ cache }) => cache)).toEqual(['miss', 'hit']);
  });

  it('covers embeddings, and no route that lacks the guard', async () => {
    await gateway.post('/v1/embeddings', { model: 'cached', input: [CARD] });
    expect(sentTo('a')).toContain('["[masked card]"]');
    await say('a', CARD);
    expect(sentTo('a')).toContain(CARD);
  });
});

it('blocks a request before any call, and names the kind but not the value', async () => {
  const calls = simulator.calls('a').length;
  expect(await say('strict', `Pay with ${CARD}`)).toMatchObject({
    status: 400,
    error: {
      code: 'blocked',
      message: 'The guard "cards" refuses this, since it holds a match for: card.',
    },
  });
  expect(simulator.calls('a')).toHaveLength(calls);
  expect(
    await gateway.metric('seawall_guard_checks_total', { guard: 'cards', result: 'block' }),
  ).toBe(1);
});

it.each([
  ['default', '[masked card]'],
  ['strict', 'The result is withheld'],
])('guards the result of a tool that the gateway runs on the route %s', async (route, sent) => {
  simulator.script('a', [{ toolCalls: [{ name: 'look_up', arguments: {} }] }, {}]);
  expect((await gateway.post('/api/chat', { route, message: 'hi' })).status).toBe(200);
  expect([sentTo('a').includes(sent), LEAK.test(sentTo('a'))]).toEqual([true, false]);
});

describe("an operator's service", () => {
  it('gets the texts that earlier guards have left, and may give new ones', async () => {
    answer = ({ texts }) => ({
      action: 'rewrite',
      texts: texts.map((text) => text.replace('Ann', 'X')),
    });
    await say('asked', `Ann has ${CARD}`);
    const { headers, body } = policy.requests.at(-1);
    expect([headers.authorization, JSON.parse(body)]).toEqual([
      'Bearer guard-key',
      { guard: 'policy', route: 'asked', texts: ['Ann has [masked card]'] },
    ]);
    expect(sentTo('a')).toContain('"X has [masked card]"');
  });

  it.each([
    [{ action: 'allow' }, 200, undefined],
    [{ action: 'block', reason: 'Not on Fridays.' }, 400, 'Not on Fridays.'],
    [{ action: 'rewrite', texts: [] }, 503, 'another number of texts'],
    [{ ok: true }, 503, 'no verdict'],
    [{ status: 500, action: 'allow' }, 503, 'answered 500'],
    [undefined, 503, 'within 1500 ms'],
  ])('that answers %j gives the caller a %i', async (given, expected, cause) => {
    answer = () => given;
    const calls = simulator.calls('a').length;
    const { status, error } = await say('asked', 'hi');
    expect([status, error?.message, simulator.calls('a').length - calls]).toEqual([
      expected,
      cause && expect.stringContaining(cause),
      Number(!cause),
    ]);
  });

  it('refuses requests while it is down', async () => {
    policy.server.close().closeAllConnections();
    expect(await say('asked', 'hi')).toMatchObject({
      status: 503,
      error: { message: expect.stringContaining('could not be reached') },
    });
  });
});

it.each([
  [{ find: ['cards'], action: 'mask' }, ['g'], 'Write one of: api_key'],
  [{ find: ['card'] }, ['g'], 'Add action'],
  [{ find: ['card'], action: 'mask', url: 'http://guard' }, ['g'], 'either find'],
  [{ find: [{ pattern: '(a)\\1' }], action: 'mask' }, ['g'], 'RE2'],
  [{ find: [{ pattern: 'a*' }], action: 'mask' }, ['g'], 'empty text'],
  [{ url: 'http://guard' }, [], 'No route uses it'],
  [{ url: 'http://guard' }, ['g', 'h'], 'no guard "h"'],
])('refuses the guard %j on a route with %j', (g, guards, cause) => {
  const file = {
    ...simulated(simulator, { a: 'openai' }, { a: { models: ['a'], guards } }),
    guards: { g },
  };
  expect(() => parseConfig(JSON.stringify(file), {}, VENDORS)).toThrow(cause);
});
