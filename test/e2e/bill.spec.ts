// What a call is charged, at $2 in and $10 out for a million tokens.
// https://platform.claude.com/docs/en/about-claude/pricing, https://developers.openai.com/api/docs/pricing
import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  pairs,
  rawCompletion,
  rawEvents,
  rawJson,
  startGateway,
  startSimulator,
  times,
} from '../support/index.js';

const price = { input: 2, output: 10 };
const messages = [{ role: 'user', content: 'hi' }];
const tokens = (input_tokens, output_tokens, more) => ({ input_tokens, output_tokens, ...more });
const written = (hour, minutes) => ({
  cache_creation_input_tokens: hour + minutes,
  cache_creation: { ephemeral_1h_input_tokens: hour, ephemeral_5m_input_tokens: minutes },
});

let simulator, gateway;

beforeAll(async () => {
  simulator = await startSimulator();
  const only = (a) => ({ a: { price, ...a }, b: false });
  const config = pairs(simulator, {
    claude: only({ type: 'anthropic' }),
    gpt: only({ name: 'gpt-6.2-sol' }),
    older: only({ name: 'gpt-4.1' }),
    gemini: only({ type: 'gemini', name: 'gemini-4-argon' }),
    gemini2: only({ type: 'gemini', name: 'gemini-2.5-flash' }),
    grounded: only({ type: 'gemini', limits: { spend: '0.3/day' } }),
    other: only({ name: 'llama' }),
    audio: { a: { name: 'gpt-audio' }, b: false },
    searching: only({ type: 'anthropic', limits: { spend: '0.3/day' } }),
    researching: only({ api: 'responses', limits: { spend: '0.3/day' } }),
    rich: only({ api: 'responses', limits: { spend: '1000/day' } }),
    capped: only({ type: 'anthropic', limits: { spend: '0.05/day' } }),
  });
  gateway = await startGateway(config);
});

async function charged(path, body) {
  const total = () => gateway.metric('cost_usd_total');
  const before = await total();
  const response = await gateway.post(path, body);
  expect([response.status, await response.text()]).toEqual([200, expect.stringContaining('Yes')]);
  return Number(((await total()) - before).toFixed(6));
}

function rawMessage(stream, usage) {
  const content = [{ type: 'text', text: 'Yes' }];
  const message = { type: 'message', id: 'm', model: 'm', role: 'assistant', content };
  if (!stream) return rawJson({ ...message, stop_reason: 'end_turn', usage });
  const { output_tokens, iterations, server_tool_use, ...opening } = usage;
  const closing = { output_tokens, iterations, server_tool_use, input_tokens: null };
  return rawEvents([
    { type: 'message_start', message: { ...message, usage: opening } },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: closing },
    { type: 'message_stop' },
  ]);
}

describe.each([false, true])('with stream %s', (stream) => {
  // https://github.com/BerriAI/litellm/issues/27060
  const compaction = tokens(100, 131, { type: 'compaction', cache_creation_input_tokens: 55_096 });
  const answering = tokens(229, 5, { type: 'message' });

  it.each([
    ['a compaction', tokens(229, 5, { iterations: [compaction, answering] }), {}, 0.139758],
    ['a compaction listed alone', tokens(229, 5, { iterations: [compaction] }), {}, 0.139758],
    [
      "an advisor at its own model's price",
      tokens(229, 5, {
        iterations: [
          tokens(1000, 100, { type: 'advisor_message', model: 'claude-opus-5-5' }),
          answering,
        ],
      }),
      {},
      0.006508,
    ],
    ['one run once', tokens(229, 5, { iterations: [answering] }), {}, 0.000508],
    ['the one-hour cache', tokens(0, 0, written(100_000, 0)), {}, 0.4],
    ['both cache lifetimes', tokens(0, 0, written(100_000, 100_000)), {}, 0.65],
    ['searches', tokens(1000, 100, { server_tool_use: { web_search_requests: 10 } }), {}, 0.103],
    ['fast mode', tokens(0, 1000, { speed: 'fast' }), { speed: 'fast' }, 0.02],
    [
      'fast mode that was not given',
      tokens(0, 1000, { speed: 'standard' }),
      { speed: 'fast' },
      0.01,
    ],
    ['a call kept in the US', tokens(0, 1000, { inference_geo: 'us' }), {}, 0.011],
  ])('Messages charges %s', async (_, usage, asked, dollars) => {
    simulator.script('claude-a', { ...rawMessage(stream, usage), lenient: true });
    const body = { model: 'claude', max_tokens: 9, messages, stream, ...asked };
    expect(await charged('/v1/messages', body)).toBe(dollars);
  });

  const usage = { prompt_tokens: 0, completion_tokens: 1000 };
  const cacheWrite = { prompt_tokens: 1000, prompt_tokens_details: { cache_write_tokens: 1000 } };

  it.each([
    [
      'reasoning that only the total shows',
      'other',
      { usage: { prompt_tokens: 12, completion_tokens: 1, total_tokens: 303 } },
      {},
      0.002934,
    ],
    ['the tier that was served', 'gpt', { usage, service_tier: 'priority' }, {}, 0.02],
    ['the tier that was asked for', 'gpt', { usage }, { service_tier: 'priority' }, 0.02],
    ['a downgrade', 'gpt', { usage, service_tier: 'default' }, { service_tier: 'fast' }, 0.01],
    ["a tier at its model's own rate", 'older', { usage, service_tier: 'priority' }, {}, 0.0175],
    ['flex at half', 'gpt', { usage, service_tier: 'flex' }, {}, 0.005],
    ['flex in full on an unknown model', 'other', { usage, service_tier: 'flex' }, {}, 0.01],
    [
      'speech at its own rate',
      'audio',
      { usage: { ...usage, completion_tokens_details: { audio_tokens: 1000 } } },
      {},
      0.064,
    ],
    ['a long cache', 'gpt', { usage: cacheWrite }, { prompt_cache_options: { ttl: '12h' } }, 0.005],
  ])('Chat charges %s', async (_, model, reported, asked, dollars) => {
    simulator.script(`${model}-a`, rawCompletion(stream, [{ content: 'Yes' }], 'stop', reported));
    const body = { model, messages, stream, ...asked };
    expect(await charged('/v1/chat/completions', body)).toBe(dollars);
  });

  it.each([
    [{ serviceTier: 'priority' }, 0.018],
    [{ serviceTier: 'SERVICE_TIER_PRIORITY' }, 0.018],
    [{ serviceTier: 'flex' }, 0.005],
    [{ trafficType: 'ON_DEMAND_PRIORITY' }, 0.018],
    [{ trafficType: 'ON_DEMAND_FLEX' }, 0.005],
    [{ trafficType: 'ON_DEMAND' }, 0.01],
  ])('Gemini charges for %j', async (tier, dollars) => {
    const candidates = [{ content: { parts: [{ text: 'Yes' }] }, finishReason: 'STOP' }];
    const reply = { candidates, usageMetadata: { candidatesTokenCount: 1000, ...tier } };
    simulator.script('gemini-a', stream ? rawEvents([reply]) : rawJson(reply));
    const body = { model: 'gemini', messages, stream };
    expect(await charged('/v1/chat/completions', body)).toBe(dollars);
  });

  it.each([
    ['gemini', ['a', '', 'b', 'a'], 0.038],
    ['gemini2', ['a', 'b'], 0.045],
    ['gemini2', [''], 0.01],
  ])('%s charges for the searches %j', async (model, webSearchQueries, dollars) => {
    const said = { content: { parts: [{ text: 'Yes' }] }, groundingMetadata: { webSearchQueries } };
    const usageMetadata = { candidatesTokenCount: 1000 };
    const reply = { candidates: [{ ...said, finishReason: 'STOP' }], usageMetadata };
    simulator.script(
      `${model}-a`,
      stream ? rawEvents([{ candidates: [said] }, reply]) : rawJson(reply),
    );
    expect(await charged('/v1/chat/completions', { model, messages, stream })).toBe(dollars);
  });

  it('Responses charges a container once, and each image', async () => {
    const run = { type: 'code_interpreter_call', container_id: 'c' };
    const answer = { type: 'message', content: [{ type: 'output_text', text: 'Yes' }] };
    const output = [run, run, { type: 'image_generation_call', quality: 'low' }, answer];
    const response = { id: 'r', status: 'completed', output, usage: tokens(0, 1000) };
    simulator.script(
      'gpt-a',
      stream ? rawEvents([{ type: 'response.completed', response }]) : rawJson(response),
    );
    expect(await charged('/v1/responses', { model: 'gpt', input: 'hi', stream })).toBe(0.056);
  });

  it('Responses charges the searches, and not the pages that were opened', async () => {
    const search = (type) => ({ type: 'web_search_call', action: { type } });
    const answer = { type: 'message', content: [{ type: 'output_text', text: 'Yes' }] };
    const output = [search('search'), search('open_page'), { type: 'file_search_call' }, answer];
    const response = { id: 'r', status: 'completed', output, usage: tokens(0, 1000) };
    const reply = stream
      ? rawEvents([{ type: 'response.completed', response }])
      : rawJson(response);
    simulator.script('gpt-a', reply);
    expect(await charged('/v1/responses', { model: 'gpt', input: 'hi', stream })).toBe(0.0225);
  });
});

describe('a budget of five cents', () => {
  const ask = async (body) =>
    (await gateway.post('/v1/messages', { model: 'capped', max_tokens: 3000, messages, ...body }))
      .status;

  it('refuses a request that fits it only in the standard tier', async () => {
    expect([await ask({ speed: 'fast' }), await ask({})]).toEqual([400, 200]);
  });

  it.each([
    ['a compaction', { context_management: { edits: [{ type: 'compact_20260112' }] } }],
    ['its searches', { tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 8 }] }],
    [
      'an advisor',
      { tools: [{ type: 'advisor_20260301', name: 'advisor', model: 'claude-opus-5-5' }] },
    ],
    ["the provider's own fallback", { fallbacks: [{ model: 'claude-opus-5-5' }] }],
  ])('refuses a request that fits it only without %s', async (_, body) => {
    const before = simulator.status('capped-a').calls;
    expect([await ask(body), simulator.status('capped-a').calls]).toEqual([400, before]);
  });

  it('refuses a prompt that fits it only in the short cache', async () => {
    const cached = (ttl) => ({
      max_tokens: 9,
      system: [
        { type: 'text', text: 'x'.repeat(15_000), cache_control: { type: 'ephemeral', ttl } },
      ],
    });
    expect([await ask(cached('1h')), await ask(cached('5m'))]).toEqual([400, 200]);
  });
});

describe('a hosted tool with no cap of its own', () => {
  const spentBy = async (requests) =>
    (await Promise.all(requests)).reduce(
      (sum, { headers }) => sum + Number(headers.get('x-seawall-cost')),
      0,
    );

  it('cannot take parallel callers past a budget', async () => {
    simulator.script('searching-a', { searches: 50, firstTokenDelayMs: 50 });
    const tools = [{ type: 'web_search_20250305', name: 'web_search' }];
    const ask = () =>
      gateway.post('/v1/messages', { model: 'searching', max_tokens: 100, messages, tools });
    const spent = await spentBy(times(12, ask));
    expect(spent).toBeGreaterThan(0.05);
    expect(spent).toBeLessThanOrEqual(0.3);
  });

  it('has an allowance at Gemini, which takes no cap', async () => {
    simulator.script('grounded-a', { searches: 7, firstTokenDelayMs: 50 });
    const ask = () =>
      gateway.post('/v1beta/models/grounded:generateContent', {
        contents: [{ parts: [{ text: 'hi' }] }],
        tools: [{ googleSearch: {} }],
        generationConfig: { maxOutputTokens: 100 },
      });
    const spent = await spentBy(times(12, ask));
    expect(spent).toBeGreaterThan(0.09);
    expect(spent).toBeLessThanOrEqual(0.3);
  });

  it('gets a cap on Responses only where the budget calls for one', async () => {
    const capAt = async (model) => {
      await gateway.post('/v1/responses', { model, input: 'hi', tools: [{ type: 'web_search' }] });
      return simulator.calls(`${model}-a`).at(-1).body.max_tool_calls;
    };
    expect([await capAt('researching'), await capAt('rich')]).toEqual([1, undefined]);
  });
});

it('names a service tier that a translation leaves out, and does not charge for it', async () => {
  simulator.script('claude-a', { usage: { input: 0, output: 1000 } });
  const { headers } = await gateway.chat({ model: 'claude', service_tier: 'priority' });
  expect(headers.get('x-seawall-dropped')).toBe('service_tier');
  expect(headers.get('x-seawall-cost')).toBe('0.01');
});
