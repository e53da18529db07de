// Each vendor's replies, refusals and bills, as its simulator makes them.
import { describe, expect, it } from '@jest/globals';
import { rawCompletion, rawEvents, rawJson, readEvents, readReply } from '../../support/index.js';
import { ask, CALLERS, PATHS, SMALLEST, TOOLS } from '../translation/callers.js';
import { startStage, VENDOR_MODELS, VENDORS } from './stage.js';

const price = { input: 2, output: 10 };
const { simulator, gateway, watching } = await startStage({
  ...Object.fromEntries(VENDORS.map((id) => [id, { ...VENDOR_MODELS[id], price }])),
  onHold: 'anthropic',
  badKey: 'xai',
  spent: 'xai',
  viaResponses: { type: 'openai', api: 'responses', price },
  unpriced: { type: 'openrouter', name: 'some/new-model' },
});

const COMPATIBLE = VENDORS.filter((type) => type !== 'anthropic' && type !== 'ollama');
const chat = async (model, fields) => readReply(await gateway.chat({ model, ...fields }));

async function charged(caller, model, fields) {
  const before = await gateway.metric('cost_usd_total');
  const answer = await ask(gateway.url, caller, { model, ...fields });
  return {
    ...answer,
    dollars: Number(((await gateway.metric('cost_usd_total')) - before).toFixed(6)),
  };
}

describe('a refusal', () => {
  it.each([
    ['onHold', { account: 'on_hold' }],
    ['badKey', { apiKey: 'another' }],
    ['spent', { fault: 'out_of_credit' }],
  ])('about the account rests %s, and tells the caller nothing of it', async (model, behaviour) => {
    simulator.script(model, behaviour);
    const { calls, result } = await watching(model, async () => [
      await chat(model),
      await chat(`${model}-first`),
    ]);
    expect([calls.length, result[0].status, result[1].model]).toEqual([1, 503, 'spare']);
    expect(result[0].error.message).not.toMatch(/xa\*|b7|16f2151a/);
  });

  const schema = { type: 'object', properties: {} };
  it.each([
    ['groq', { allowedTokens: 6000 }, { max_tokens: 9000 }],
    ['openrouter', { allowedTokens: 30_104 }, { max_tokens: 64_000 }],
    [
      'anthropic',
      { account: 'out_of_schemas' },
      { response_format: { type: 'json_schema', json_schema: { name: 'a', schema } } },
    ],
  ])('of one request by %s moves that one on, and no other', async (model, behaviour, fields) => {
    simulator.script(model, behaviour);
    for (let turn = 0; turn < 12; turn++) {
      expect((await chat(`${model}-first`, fields)).model).toBe('spare');
    }
    expect((await chat(`${model}-first`)).model).toBe(model);
    expect((await chat(model, fields)).error.message).not.toMatch(/org_|user_2/);
  });

  it.each([
    ['anthropic', 'anthropic', { speed: 'fast' }, { account: 'no_fast_mode' }],
    [
      'openai',
      'chat',
      { service_tier: 'flex' },
      { fault: 'rate_limit', retryAfterMs: 60_000, times: 12 },
    ],
    ['openai', 'chat', { service_tier: 'flex' }, { fault: 'overloaded', times: 12 }],
  ])(
    'of a service tier by %s takes the model from nobody else (%#)',
    async (model, caller, fields, behaviour) => {
      simulator.script(model, behaviour.times ? [behaviour, {}] : behaviour);
      const body = { ...SMALLEST[caller], ...fields, model: `${model}-first` };
      for (let turn = 0; turn < 12; turn++) {
        const { headers } = await gateway.post(PATHS[caller], body);
        expect([headers.get('x-seawall-model'), headers.get('x-seawall-attempts')]).toEqual([
          'spare',
          '2',
        ]);
      }
      expect((await chat(`${model}-first`)).model).toBe(model);
    },
  );

  it.each([
    ['anthropic', { thinking: { type: 'enabled', budget_tokens: 1024 } }],
    ['responses', { reasoning: { effort: 'low', summary: 'auto' } }],
  ])('of reasoning summaries costs a caller of %s one call, once', async (caller, fields) => {
    simulator.script('viaResponses', { account: 'unverified' });
    const body = { ...SMALLEST[caller], ...fields, model: 'viaResponses' };
    const { calls, result, sent } = await watching('viaResponses', async () => {
      await gateway.post(PATHS[caller], body);
      return gateway.post(PATHS[caller], body);
    });
    expect(calls.map(({ status }) => status)).toEqual([400, 200, 200]);
    expect(sent.reasoning).toEqual({ effort: 'low' });
    expect(result.headers.get('x-seawall-dropped')).toBe('reasoning.summary');
  });

  it("inside vLLM's 200 takes one call, and keeps its reason", async () => {
    simulator.script('vllm', { fault: 'bad_request' });
    const { calls, result } = await watching('vllm', () => chat('vllm', { stream: true }));
    expect([calls.map(({ status }) => status), result.status]).toEqual([[200], 400]);
    expect(result.error.message).toBe('The request is not valid.');
  });

  it.each([
    [
      'groq',
      rawJson({ error: { code: 'tool_use_failed', message: '`tools` could not be called' } }, 400),
    ],
    [
      'openrouter',
      rawJson({ error: { code: 404, message: 'No endpoints found that support tool use.' } }, 404),
    ],
    [
      'openai',
      rawJson(
        {
          error: {
            param: 'stream',
            message: 'Your organization must be verified to stream this model.',
          },
        },
        400,
      ),
    ],
    ['together', rawJson('<html>Forbidden</html>', 403)],
    [
      'vllm',
      rawJson({ error: { message: '"auto" tool choice requires --enable-auto-tool-choice' } }, 400),
    ],
  ])("that is not the caller's fault leaves %s in service", async (model, reply) => {
    simulator.script(model, reply);
    for (let turn = 0; turn < 12; turn++) {
      expect(await chat(`${model}-first`, { tools: TOOLS.chat })).toMatchObject({
        model: 'spare',
        attempts: 2,
      });
    }
  });

  it.each(VENDORS)('of a long prompt by %s is known as that', async (model) => {
    simulator.script(model, { fault: 'context_too_long' });
    expect((await chat(model)).error.code).toBe('context_length_exceeded');
  });
});

describe.each([false, true])('with stream %s', (stream) => {
  describe.each(CALLERS)('a caller of %s', (caller) => {
    it.each(COMPATIBLE)('gets the reasoning, the text and the usage of %s', async (model) => {
      simulator.script(model, {
        reasoning: 'Let me see.',
        text: 'Yes.',
        usage: { input: 12, output: 291, reasoning: 290 },
      });
      const answer = await charged(caller, model, { stream });
      // A relayed reply has the provider's own names and counts.
      if (caller !== 'chat' && !(caller === 'responses' && model === 'openai')) {
        expect(answer).toMatchObject({ reasoning: 'Let me see.', usage: { output: 291 } });
      }
      expect(answer).toMatchObject({ text: 'Yes.', usage: { input: 12 }, dollars: 0.002934 });
    });

    it('gets the estimate where the provider reports no usage, or zeros', async () => {
      for (const behaviour of [
        { hidesUsage: true },
        { usage: { input: 0, output: 0, reasoning: 0 } },
      ]) {
        simulator.script('qwen', behaviour);
        const { usage, dollars } = await charged(caller, 'qwen', { stream });
        expect(usage.input * usage.output).toBeGreaterThan(0);
        expect(dollars).toBeCloseTo((usage.input * 2 + usage.output * 10) / 1e6, 6);
      }
    });

    it('gets the citation of a Chat model, and can send it on to any other', async () => {
      const cites = { url: 'https://example.com/tides', title: 'Tides' };
      simulator.script('openrouter', { text: 'High at noon.', cites });
      const { reply } = await ask(gateway.url, caller, { model: 'openrouter', stream });
      const span = { start_index: 0, end_index: 13 };
      if (caller === 'chat') {
        expect(reply.choices[0].message.annotations).toEqual([
          { type: 'url_citation', url_citation: { ...cites, ...span } },
        ]);
      } else if (caller === 'responses') {
        expect(reply.output[0].content[0].annotations).toEqual([
          { type: 'url_citation', ...cites, ...span },
        ]);
      } else {
        expect(reply.content[0].citations).toMatchObject([cites]);
        const messages = [
          ...SMALLEST.anthropic.messages,
          { role: 'assistant', content: reply.content },
          ...SMALLEST.anthropic.messages,
        ];
        const { sent } = await watching('anthropic', () =>
          ask(gateway.url, caller, { model: 'anthropic', messages }),
        );
        expect(sent.messages[1].content[0].citations).toEqual([]);
      }
    });

    it.each([
      ['length', '{"x":'],
      ['length', ''],
      ['tool_calls', '{"x":"a}'],
    ])('never sees a cut call as finished, after %s and %j', async (finish, json) => {
      const call = {
        index: 0,
        id: 'c1',
        type: 'function',
        function: { name: 'f', arguments: json },
      };
      simulator.script('vllm', rawCompletion(stream, [{ tool_calls: [call] }], finish));
      const body = { ...SMALLEST[caller], model: 'vllm', stream, tools: TOOLS[caller] };
      const text = await (await gateway.post(PATHS[caller], body)).text();
      expect(text).toMatch(
        /"(finish_reason":"length|stop_reason":"max_tokens|reason":"max_output_tokens)"/,
      );
      expect(text).not.toMatch(
        /"completed"|arguments\.done|"(arguments|partial_json)":"\{\}"|_reason":"tool_/,
      );
    });
  });

  it('a Chat caller gets the citations of a Responses model, counted from the start of the text', async () => {
    const cite = {
      type: 'url_citation',
      url: 'https://example.com',
      title: 'T',
      start_index: 1,
      end_index: 3,
    };
    const content = [
      { type: 'output_text', text: 'One. ' },
      { type: 'output_text', text: 'Two.', annotations: [cite] },
    ];
    const response = { id: 'r', status: 'completed', output: [{ type: 'message', content }] };
    simulator.script(
      'viaResponses',
      stream ? rawEvents([{ type: 'response.completed', response }]) : rawJson(response),
    );
    const { reply } = await ask(gateway.url, 'chat', { model: 'viaResponses', stream });
    expect(reply.choices[0].message.annotations).toMatchObject([
      { url_citation: { start_index: 6, end_index: 8 } },
    ]);
  });

  it.each([
    ['responses', 'viaResponses'],
    ['anthropic', 'anthropic'],
  ])('a reply that is relayed on %s gets the estimate too', async (caller, model) => {
    const output = [{ type: 'message', content: [{ type: 'output_text', text: 'Yes' }] }];
    const response = { id: 'r', status: 'completed', output };
    const message = {
      type: 'message',
      content: [{ type: 'text', text: 'Yes' }],
      stop_reason: 'end_turn',
    };
    const events =
      caller === 'responses'
        ? [{ type: 'response.completed', response }]
        : [
            { type: 'message_start', message },
            { type: 'message_delta', delta: { stop_reason: 'end_turn' } },
            { type: 'message_stop' },
          ];
    simulator.script(
      model,
      stream ? rawEvents(events) : rawJson(caller === 'responses' ? response : message),
    );
    const reply = await gateway.post(PATHS[caller], { ...SMALLEST[caller], model, stream });
    const all = stream
      ? (await readEvents(reply)).map(({ data }) => data.response ?? data)
      : [await reply.json()];
    expect(all.flatMap(({ usage }) => usage ?? [])).toMatchObject([
      { input_tokens: 5, output_tokens: 1 },
    ]);
  });

  it("a Responses server's cut call is not relayed as completed", async () => {
    const item = {
      type: 'function_call',
      status: 'completed',
      call_id: 'c',
      name: 'f',
      arguments: '{"x":',
    };
    const response = { id: 'r', status: 'completed', output: [item] };
    const events = [
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response },
    ];
    simulator.script('viaResponses', stream ? rawEvents(events) : rawJson(response));
    const reply = await gateway.post(PATHS.responses, {
      model: 'viaResponses',
      input: 'hi',
      stream,
    });
    expect(new Set((await reply.text()).match(/"status":"\w+"/g))).toEqual(
      new Set(['"status":"incomplete"']),
    );
  });

  const few = { input: 0, output: 100, reasoning: 0 };
  const compacting = { context_management: { edits: [{ type: 'compact_20260112' }] } };
  const hour = {
    system: [{ type: 'text', text: 'a', cache_control: { type: 'ephemeral', ttl: '1h' } }],
  };
  const search = { tools: [{ type: 'web_search_20250305', name: 'web_search' }] };

  it.each([
    [
      'a compaction',
      'anthropic',
      {
        usage: { input: 229, output: 5 },
        compaction: { input: 100, cacheWrite: 55_096, output: 131 },
        lenient: true,
      },
      compacting,
      0.139758,
    ],
    [
      'the one-hour cache',
      'anthropic',
      { usage: { input: 100_000, cacheWrite: 100_000, output: 0 } },
      hour,
      0.4,
    ],
    [
      'ten searches',
      'anthropic',
      { usage: { input: 1000, output: 100 }, searches: 10 },
      search,
      0.103,
    ],
    [
      'priority',
      'openai',
      { usage: { input: 0, output: 1000 } },
      { service_tier: 'priority' },
      0.02,
    ],
    ['a long prompt', 'openai', { usage: { input: 300_000, output: 1000 } }, {}, 1.215],
    ['a search on Chat', 'openai', { usage: few }, { web_search_options: {} }, 0.011],
    ['what OpenRouter billed', 'openrouter', { usage: few, cost: 0.05 }, {}, 0.05],
    ['the same with no price', 'unpriced', { usage: few, cost: 0.05 }, {}, 0.05],
    [
      'its fee and an own key',
      'unpriced',
      { usage: few, cost: 0.002, ownKeyCost: 0.04 },
      {},
      0.042,
    ],
    ['the price, if that is more', 'openrouter', { usage: few, cost: 0.0001 }, {}, 0.001],
    ['what xAI billed', 'xai', { usage: few, cost: 0.03 }, {}, 0.03],
  ])('the bill has %s', async (_, model, behaviour, fields, dollars) => {
    simulator.script(model, behaviour);
    const caller = model === 'anthropic' ? model : 'chat';
    expect((await charged(caller, model, { stream, ...fields })).dollars).toBe(dollars);
  });
});

it("Gemini's stream goes on after an unspecified finish reason", async () => {
  const chunk = (text, finishReason) => ({
    candidates: [{ content: { parts: [{ text }] }, finishReason }],
  });
  simulator.script(
    'gemini',
    rawEvents([chunk('Ye', 'FINISH_REASON_UNSPECIFIED'), chunk('s', 'STOP')]),
  );
  expect(await chat('gemini', { stream: true })).toMatchObject({ text: 'Yes', finish: 'stop' });
});

describe("a stream's usage", () => {
  it('is read from the choice, where Moonshot puts it', async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 100 };
    const choices = [{ index: 0, delta: { content: 'Yes' }, finish_reason: 'stop', usage }];
    simulator.script('vllm', rawEvents([{ id: 'c', model: 'm', choices }], 'data: [DONE]\n\n'));
    for (const caller of ['anthropic', 'responses']) {
      expect((await charged(caller, 'vllm', { stream: true })).dollars).toBe(0.003);
    }
  });

  it.each([
    ['as zero', { input_tokens: 0, cache_read_input_tokens: 0 }, 0],
    ['as cached', { input_tokens: 0, cache_read_input_tokens: 1000 }, 1000],
  ])('counts a prompt once that Messages gives again %s', async (_, again, cached) => {
    const message = { content: [{ type: 'text', text: 'Yes' }], usage: { input_tokens: 1000 } };
    const usage = { ...again, output_tokens: 100 };
    simulator.script(
      'anthropic',
      rawEvents([
        { type: 'message_start', message },
        { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage },
        { type: 'message_stop' },
      ]),
    );
    const { reply } = await ask(gateway.url, 'responses', { model: 'anthropic', stream: true });
    expect(reply.usage).toMatchObject({
      input_tokens: 1000,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: 100,
    });
  });
});

it.each(CALLERS)('a call whose name comes late reaches a caller of %s', async (caller) => {
  simulator.script('qwen', { lateToolName: true, toolCalls: [{ name: 'f', arguments: { x: 1 } }] });
  const { calls } = await ask(gateway.url, caller, {
    model: 'qwen',
    stream: true,
    tools: TOOLS[caller],
  });
  expect(calls).toMatchObject([{ name: 'f', input: { x: 1 } }]);
});
