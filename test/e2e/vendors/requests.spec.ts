// A request is made to fit its model. The simulated vendors refuse whatever the real ones do.
import { describe, expect, it } from '@jest/globals';
import { times } from '../../support/index.js';
import { PATHS, SMALLEST, TOOLS } from '../translation/callers.js';
import { startStage, VENDOR_MODELS, VENDORS } from './stage.js';

const claude = (name) => ({ type: 'anthropic', name: `claude-${name}` });
const unknown = (type, name = 'house-model') => ({ type, as: 'openai', name });
const CLAUDES = ['opus-5-5', 'sonnet-5-5', 'opus-5', 'haiku-4-5', 'sonnet-4-6'];
const { simulator, gateway, watching } = await startStage({
  ...VENDOR_MODELS,
  ...Object.fromEntries(CLAUDES.map((name) => [name, claude(name)])),
  'routed-claude': { type: 'openrouter', name: 'anthropic/claude-sonnet-5.6' },
  terra: { type: 'openai', name: 'gpt-6.1-terra' },
  codestral: { type: 'mistral', name: 'codestral-latest' },
  'named-vllm': { type: 'vllm', as: 'openai' },
  'named-deepseek': { type: 'deepseek', as: 'openai' },
  'named-mistral': { type: 'mistral', as: 'openai' },
  ...Object.fromEntries(
    ['deepseek', 'groq', 'mistral', 'vllm', 'xai'].map((type) => [
      `unknown-${type}`,
      unknown(type),
    ]),
  ),
  'unknown-gemma': unknown('vllm', 'gemma'),
  'unknown-kimi': unknown('groq', 'kimi'),
});

/** Claude Code's later `system` turns are behind one. */
const BETA = { 'anthropic-beta': 'claude-code-20250219' };
const user = (content) => ({ role: 'user', content });
const system = (content) => ({ role: 'system', content });

async function send(caller, model, fields, route = model) {
  const seen = await watching(model, async () => {
    const response = await gateway.post(
      PATHS[caller],
      {
        ...SMALLEST[caller],
        model: route,
        ...fields,
      },
      BETA,
    );
    return { response, text: await response.text() };
  });
  const { response, text } = seen.result;
  const header = (name) => response.headers.get(`x-seawall-${name}`);
  return {
    ...seen,
    text,
    status: response.status,
    dropped: header('dropped'),
    answeredBy: header('model'),
  };
}

/** For a request that the model must answer at its first call. */
async function fitted(caller, model, fields) {
  const seen = await send(caller, model, fields);
  expect([seen.refusals, seen.status, seen.calls.length]).toEqual([[], 200, 1]);
  return seen;
}

describe('reasoning that is turned off', () => {
  const disabled = { thinking: { type: 'disabled' } };

  it.each([
    ['opus-5-5', { output_config: { effort: 'low' } }, undefined, 'thinking'],
    ['sonnet-5-5', {}, { type: 'between_tools' }, 'thinking'],
    ['opus-5', {}, { type: 'disabled' }, null],
  ])('becomes the least that %s takes', async (model, more, thinking, dropped) => {
    const fromMessages = await fitted('anthropic', model, disabled);
    const fromChat = await fitted('chat', model, { reasoning_effort: 'none' });
    for (const { sent } of [fromMessages, fromChat]) {
      expect(sent).toMatchObject(more);
      expect(sent.thinking).toEqual(thinking);
    }
    expect([fromMessages.dropped, fromChat.dropped]).toEqual([
      dropped,
      dropped && 'reasoning_effort',
    ]);
  });

  it.each([
    ['deepseek', { thinking: { type: 'disabled' } }, false],
    ['qwen', { enable_thinking: false }, false],
    ['together', { reasoning: { enabled: false } }, false],
    ['vllm', { chat_template_kwargs: { enable_thinking: false } }, false],
    ['mistral', { reasoning_effort: 'none' }, false],
    ['openrouter', { reasoning_effort: 'none' }, false],
    ['terra', { reasoning_effort: 'none' }, false],
    ['ollama', { think: false }, false],
    ['groq', { reasoning_effort: 'low' }, true],
    ['xai', { reasoning_effort: 'low' }, true],
    ['openai', { reasoning_effort: 'low' }, true],
  ])('reaches %s in its own words, or is named', async (model, members, isNamed) => {
    const fromMessages = await fitted('anthropic', model, disabled);
    const fromChat = await fitted('chat', model, { reasoning_effort: 'none' });
    for (const { sent } of [fromMessages, fromChat]) expect(sent).toMatchObject(members);
    expect([fromMessages.dropped, fromChat.dropped]).toEqual(
      isNamed ? ['thinking', 'reasoning_effort'] : [null, null],
    );
  });

  it('keeps tools on Chat only for a GPT that can do without it', async () => {
    const fields = { tools: TOOLS.chat, reasoning_effort: 'none' };
    const pathOf = async (model) => (await fitted('chat', model, fields)).calls[0].path;
    expect([await pathOf('terra'), await pathOf('openai')]).toEqual([
      '/v1/chat/completions',
      '/v1/responses',
    ]);
  });
});

describe('a level of effort', () => {
  const EFFORTS = ['minimal', 'low', 'medium', 'high', 'xhigh', 'max'];

  it.each([...VENDORS, ...CLAUDES, 'codestral'])('is one that %s takes', async (model) => {
    for (const effort of EFFORTS) {
      await fitted('chat', model, { reasoning_effort: effort });
      await fitted('responses', model, { reasoning: { effort } });
    }
    for (const type of ['adaptive', 'disabled']) {
      await fitted('anthropic', model, { thinking: { type }, output_config: { effort: 'xhigh' } });
    }
  });

  it.each([
    ['deepseek', 'medium', 'high'],
    ['deepseek', 'xhigh', 'high'],
    ['deepseek', 'max', 'max'],
    ['mistral', 'low', 'high'],
    ['groq', 'minimal', 'low'],
  ])('on %s goes from %s to %s', async (model, asked, sent) => {
    expect((await fitted('chat', model, { reasoning_effort: asked })).sent.reasoning_effort).toBe(
      sent,
    );
  });
});

describe('a forced tool', () => {
  const forced = { tools: TOOLS.anthropic, tool_choice: { type: 'any' } };

  it('skips a Claude that refuses one', async () => {
    const { calls, answeredBy } = await send('anthropic', 'opus-5-5', forced, 'opus-5-5-first');
    expect([calls, answeredBy]).toEqual([[], 'spare']);
  });

  it("turns DeepSeek's thinking off", async () => {
    expect((await fitted('anthropic', 'deepseek', forced)).text).toContain('"tool_use"');
  });
});

describe('a list of allowed tools', () => {
  const onChat = (name) => ({ type: 'function', function: { name } });
  const onResponses = (name) => ({ type: 'function', name });
  const list = (tools) => ({ mode: 'required', tools });

  it.each([
    ['chat', onChat, (allowed) => ({ allowed_tools: allowed })],
    ['responses', onResponses, (allowed) => allowed],
  ])('on %s leaves another vendor only those', async (caller, tool, place) => {
    const { sent } = await fitted(caller, 'gemini', {
      tools: ['read', 'write'].map(tool),
      tool_choice: { type: 'allowed_tools', ...place(list([tool('read')])) },
    });
    expect(sent.tools[0].functionDeclarations.map(({ name }) => name)).toEqual(['read']);
    expect(sent.toolConfig.functionCallingConfig.mode).toBe('ANY');
  });

  it('that names a hosted tool skips the model', async () => {
    const tools = [onResponses('read'), { type: 'web_search' }];
    const tool_choice = { type: 'allowed_tools', ...list(tools) };
    const { calls, status } = await send('responses', 'gemini', { tools, tool_choice });
    expect([calls, status]).toEqual([[], 400]);
  });
});

it('leaves out a seed that is too large for Gemini, and names it', async () => {
  expect((await fitted('chat', 'gemini', { seed: 2 ** 31 })).dropped).toBe('seed');
  expect((await fitted('chat', 'gemini', { seed: 7 })).sent.generationConfig.seed).toBe(7);
});

describe('a token cap', () => {
  it('of 0 warms the cache at Anthropic, and skips any other vendor', async () => {
    const { sent, text } = await fitted('anthropic', 'anthropic', { max_tokens: 0 });
    expect([sent.max_tokens, JSON.parse(text).content]).toEqual([0, []]);
    const elsewhere = await send('anthropic', 'openai', { max_tokens: 0 });
    expect([elsewhere.calls, elsewhere.text]).toEqual([
      [],
      expect.stringContaining('max_tokens: 0'),
    ]);
  });

  it.each([
    ['chat', { max_completion_tokens: 100 }],
    ['chat', { max_tokens: 100 }],
    ['anthropic', { max_tokens: 100 }],
  ])("holds for Qwen's thinking, from %s %j", async (caller, fields) => {
    simulator.script('qwen', { reasoning: times(500, () => 'hm ') });
    const { usage } = JSON.parse((await fitted(caller, 'qwen', fields)).text);
    expect(usage.completion_tokens ?? usage.output_tokens).toBe(100);
  });

  it("that is more than the server's window has left goes, and is named", async () => {
    simulator.script('vllm', { contextWindow: 32_768 });
    expect(await send('anthropic', 'vllm', { max_tokens: 128_000 })).toMatchObject({
      status: 200,
      dropped: 'max_tokens',
    });
    // That is no lesson for a request whose cap fits.
    expect((await fitted('anthropic', 'vllm', { max_tokens: 9 })).sent.max_tokens).toBe(9);
  });

  it.each(['mistral', 'named-mistral', 'deepseek', 'together', 'vllm', 'groq', 'xai'])(
    'under its newer name holds on %s',
    async (model) => {
      const { text } = await fitted('chat', model, { max_completion_tokens: 2 });
      expect(JSON.parse(text).choices[0].finish_reason).toBe('length');
    },
  );
});

describe('system messages', () => {
  const call = { type: 'tool_use', id: 'toolu_1', name: 'f', input: {} };
  const result = { type: 'tool_result', tool_use_id: 'toolu_1', content: 'ok' };
  const PROMPTS = {
    chat: {
      messages: [
        system('FIRST'),
        { role: 'developer', content: 'SECOND' },
        user('hi'),
        { role: 'assistant', content: 'a' },
        system('LATER'),
        user('go'),
      ],
    },
    responses: {
      instructions: 'FIRST',
      input: [
        { role: 'developer', content: [{ type: 'input_text', text: 'SECOND' }] },
        user('hi'),
        { role: 'developer', content: 'LATER' },
      ],
    },
    anthropic: {
      system: [
        { type: 'text', text: 'FIRST' },
        { type: 'text', text: 'SECOND' },
      ],
      tools: TOOLS.anthropic,
      messages: [
        user('hi'),
        { role: 'assistant', content: [call] },
        user([result]),
        system('LATER'),
      ],
    },
  };

  describe.each(Object.keys(PROMPTS))('from %s', (caller) => {
    it.each([...VENDORS, 'named-vllm', 'haiku-4-5'])('all reach %s', async (model) => {
      const sent = JSON.stringify((await fitted(caller, model, PROMPTS[caller])).sent);
      expect(sent.match(/FIRST|SECOND|LATER/g).sort()).toEqual(['FIRST', 'LATER', 'SECOND']);
    });

    it.each(['vllm', 'gemma', 'mistral', 'deepseek'])(
      'teach the rules of an unknown %s, once',
      async (name) => {
        expect((await send(caller, `unknown-${name}`, PROMPTS[caller])).status).toBe(200);
        await fitted(caller, `unknown-${name}`, PROMPTS[caller]);
      },
    );
  });

  it('leave the start of the prompt as it was, so that the server caches it', async () => {
    const { sent } = await fitted('chat', 'vllm', PROMPTS.chat);
    expect(sent.messages.slice(0, 2)).toEqual([system('FIRST\n\nSECOND'), user('hi')]);
    expect(sent.messages[3]).toEqual(user('LATER'));
  });
});

describe("OpenAI's members", () => {
  const fields = {
    user: 'u',
    store: false,
    metadata: { a: 'b' },
    safety_identifier: 's',
    prompt_cache_key: 'k',
    seed: 7,
    presence_penalty: 0,
    stop: ['END'],
    stream: true,
    stream_options: { include_usage: true },
    tools: [{ type: 'function', function: { name: 'f' } }],
  };

  it.each(VENDORS)('are sent to %s only if it takes them', async (model) => {
    const { text } = await fitted('chat', model, fields);
    expect(text.match(/"usage":\{"prompt_tokens":[1-9]/g)).not.toBeNull();
  });

  it("take Mistral's names, or are named", async () => {
    const { sent, dropped } = await fitted('chat', 'mistral', fields);
    expect([sent.random_seed, dropped]).toEqual([7, 'user, safety_identifier, store']);
    const response = await gateway.post('/v1/embeddings', {
      model: 'mistral',
      input: 'a',
      dimensions: 4,
      user: 'u',
    });
    expect((await response.json()).data[0].embedding).toHaveLength(4);
  });

  it.each([
    ['unknown-groq', { store: false }, 'store'],
    ['unknown-mistral', { user: 'u' }, 'user'],
    ['unknown-xai', { presence_penalty: 1 }, 'presence_penalty'],
  ])('are left out once %s has refused them', async (model, given, dropped) => {
    expect(await send('chat', model, given)).toMatchObject({ status: 200, dropped });
    await fitted('chat', model, given);
  });

  it('go with a Chat request that its own model takes only on Responses', async () => {
    const given = {
      service_tier: 'flex',
      prompt_cache_key: 'k',
      tools: TOOLS.chat,
      verbosity: 'low',
    };
    const { sent, dropped } = await fitted('chat', 'openai', given);
    expect(sent).toMatchObject({
      service_tier: 'flex',
      prompt_cache_key: 'k',
      text: { verbosity: 'low' },
    });
    expect(dropped).toBeNull();
  });
});

it("keeps a caller from naming OpenRouter's models beside the route's", async () => {
  const { sent, dropped } = await fitted('chat', 'openrouter', { models: ['a/dearer-one'] });
  expect([sent.models, dropped]).toEqual([undefined, 'models']);
});

it('stops sending reasoning back to a server that refuses it', async () => {
  const messages = [
    user('a'),
    { role: 'assistant', content: 'b', reasoning_content: 'c' },
    user('d'),
  ];
  const { status, refusals } = await send('chat', 'unknown-kimi', { messages });
  expect([status, refusals.length]).toEqual([200, 1]);
});

it('moves a schema on from DeepSeek: unasked at its own type, and on its word at another host', async () => {
  const response_format = {
    type: 'json_schema',
    json_schema: { name: 'a', schema: { type: 'object' } },
  };
  for (const [model, count] of [
    ['deepseek', 0],
    ['named-deepseek', 1],
  ]) {
    const { answeredBy, calls } = await send('chat', model, { response_format }, `${model}-first`);
    expect([answeredBy, calls.length]).toEqual(['spare', count]);
  }
});

it.each(VENDORS.filter((id) => id !== 'anthropic' && !id.endsWith('-claude')))(
  "shortens a long tool's name for %s, and restores it",
  async (model) => {
    const name = `mcp__${'x'.repeat(71)}`;
    const tools = [{ name, input_schema: { type: 'object' } }];
    const { sent } = await fitted('anthropic', model, { tools });
    const [offered] = JSON.stringify(sent).match(/(?<="name":")[^"]+/);
    simulator.script(model, { toolCalls: [{ name: offered }] });
    const { content } = JSON.parse((await fitted('anthropic', model, { tools })).text);
    expect(content.at(-1).name).toBe(tools[0].name);
  },
);

it('has OpenRouter cache a translated conversation only for a model that needs marks', async () => {
  const { sent } = await fitted('anthropic', 'openrouter', {
    tools: TOOLS.anthropic,
    system: 'x'.repeat(2000),
  });
  expect(sent.cache_control).toBeUndefined();
  expect(
    (
      await fitted('anthropic', 'routed-claude', {
        tools: TOOLS.anthropic,
        system: 'x'.repeat(2000),
      })
    ).sent.cache_control,
  ).toEqual({ type: 'ephemeral' });
});
