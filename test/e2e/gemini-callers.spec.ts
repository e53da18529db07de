import { GoogleGenAI, Type } from '@google/genai';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
// Google's client looks for fetch's dispatcher among the globals, which under Jest only this puts there.
import 'undici';
import { helloFrom, rawJson, simulated, startGateway, startSimulator } from '../support/index.js';

const BACKUPS = ['gemini', 'vertex', 'openai', 'anthropic', 'bedrock', 'deepseek', 'ollama'];
const CARD = '4111 1111 1111 1111';
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const parameters = {
  type: Type.OBJECT,
  properties: {
    city: { type: Type.STRING, nullable: true },
    days: { type: Type.ARRAY, items: { type: Type.INTEGER }, minItems: '1' },
  },
};
const tools = [{ functionDeclarations: [{ name: 'weather', parameters }] }];
const CALLS = ['Oslo', 'Rome'].map((city) => ({ name: 'weather', arguments: { city } }));
let simulator, gateway, client;

const connect = (apiKey) =>
  new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: gateway.url } });
const sent = (name) => simulator.calls(name).at(-1).body;
const textOf = (chunks) => chunks.map(({ text }) => text ?? '').join('');
const streamed = async (request) =>
  Array.fromAsync(await client.models.generateContentStream({ contents: 'hi', ...request }));
const post = (path, body) =>
  gateway.post(`/v1beta/models/${path}`, body, { 'x-goog-api-key': 'app-key' });

beforeAll(async () => {
  simulator = await startSimulator();
  const models = {
    first: 'gemini',
    claude: 'anthropic',
    ...Object.fromEntries(BACKUPS.map((type) => [type, type])),
  };
  gateway = await startGateway({
    ...simulated(simulator, models, {
      ...Object.fromEntries(BACKUPS.map((type) => [`to-${type}`, ['first', type]])),
      'claude-first': ['claude', 'gemini'],
      'team/chat:fast': { models: ['gemini'], system: 'Be brief.', defaults: { maxTokens: 50 } },
      'gemini-*': ['gemini/*'],
      masked: { models: ['gemini'], guards: ['cards'] },
      locked: { models: ['gemini'], tools: ['clock'] },
    }),
    auth: {
      keys: [
        { name: 'app', key: 'app-key' },
        { name: 'slow', key: 'slow-key', limits: { requests: '1/day' } },
      ],
    },
    guards: { cards: { find: ['card'], action: 'mask' } },
    server: { heartbeat: '100ms' },
    retry: { attempts: 1 },
    breaker: { enabled: false },
  });
  client = connect('app-key');
});

beforeEach(() => simulator.heal());

describe.each(BACKUPS)("with Gemini down, and %s behind it, Google's client", (backup) => {
  const model = `to-${backup}`;

  it('gets an answer, a stream, JSON and a count', async () => {
    simulator.script('first', { fault: 'overloaded' });
    simulator.script(backup, { usage: { input: 30, output: 7 } });
    const contents = [
      { text: 'What is it?' },
      { inlineData: { mimeType: 'image/png', data: PIXEL } },
    ].slice(0, backup === 'deepseek' ? 1 : 2);
    const config = { systemInstruction: 'Be kind.', maxOutputTokens: 2000, temperature: 0.5 };
    const whole = await client.models.generateContent({ model, contents, config });
    expect([
      whole.text,
      whole.candidates[0].finishReason,
      whole.usageMetadata.totalTokenCount,
    ]).toEqual([helloFrom(backup), 'STOP', 37]);
    expect(JSON.stringify(sent(backup))).toMatch(/(?=.*Be kind)(?=.*2000)/);

    const chunks = await streamed({ model });
    expect([textOf(chunks), chunks.at(-1).usageMetadata.totalTokenCount]).toEqual([
      helloFrom(backup),
      37,
    ]);

    const json = {
      responseMimeType: 'application/json',
      responseSchema: {
        type: Type.OBJECT,
        properties: { n: { type: Type.INTEGER } },
        required: ['n'],
      },
    };
    // DeepSeek holds an answer to no schema.
    if (backup === 'deepseek') delete json.responseSchema;
    const { text } = await client.models.generateContent({
      model,
      contents: 'In JSON',
      config: json,
    });
    expect(JSON.parse(text)).toEqual(
      json.responseSchema ? { n: expect.any(Number) } : { provider: backup },
    );
    expect(
      (await client.models.countTokens({ model, contents: 'hi' })).totalTokens,
    ).toBeGreaterThan(0);
  });

  it.each([
    ['between turns', [{}, { fault: 'overloaded' }]],
    ['for one turn', [{ fault: 'overloaded' }, {}]],
    ['throughout', [{ fault: 'overloaded' }]],
  ])('finishes a tool loop with the outage %s', async (_, steps) => {
    const job = { toolRounds: [CALLS] };
    simulator.script(
      'first',
      steps.map((step) => ({ ...job, ...step })),
    );
    simulator.script(backup, job);
    const chat = client.chats.create({
      model,
      config: { tools, thinkingConfig: { thinkingBudget: 2048 } },
    });
    const say = async (message) => Array.fromAsync(await chat.sendMessageStream({ message }));

    const calls = (await say('Weather?')).flatMap(({ functionCalls }) => functionCalls ?? []);
    expect(calls.map(({ args }) => args.city)).toEqual(['Oslo', 'Rome']);
    const results = calls.map(({ name, args }) => ({
      functionResponse: { name, response: { output: `sun in ${args.city}` } },
    }));
    expect(textOf(await say(results))).toMatch(/sun in Oslo.*sun in Rome/);
    expect(
      [...simulator.calls('first'), ...simulator.calls(backup)]
        .flatMap(({ refusal }) => refusal ?? [])
        .filter((text) => !/signature/i.test(text)),
    ).toEqual([]);
  });
});

it('gives Claude its thinking back, and each result under the id of its call', async () => {
  simulator.script('claude', { toolRounds: [CALLS], reasoning: 'Two cities.' });
  const config = { tools, thinkingConfig: { thinkingLevel: 'HIGH', includeThoughts: true } };
  const ask = { role: 'user', parts: [{ text: 'Weather?' }] };
  const { candidates } = await client.models.generateContent({
    model: 'claude',
    contents: ask,
    config,
  });
  const [thought, ...parts] = candidates[0].content.parts;
  expect(thought).toEqual({ text: 'Two cities.', thought: true });

  const results = parts.toReversed().map(({ functionCall: { id, name, args } }) => ({
    functionResponse: { id, name, response: args },
  }));
  const contents = [ask, { role: 'model', parts }, { role: 'user', parts: results }];
  await client.models.generateContent({ model: 'claude', contents, config });
  const { messages, tools: offered } = sent('claude');
  expect(messages[1].content[0]).toMatchObject({ type: 'thinking', thinking: 'Two cities.' });
  expect(
    JSON.stringify(
      messages[2].content.find(({ tool_use_id }) => tool_use_id === parts[1].functionCall.id),
    ),
  ).toContain('Rome');
  expect(offered[0].input_schema.properties).toEqual({
    city: { type: ['string', 'null'] },
    days: { type: 'array', items: { type: 'integer' }, minItems: 1 },
  });
});

describe('a stream', () => {
  const TEXT = 'One two three four five six seven eight nine ten eleven twelve.';

  it.each([
    ['to-anthropic', 'first', 'anthropic'],
    ['claude-first', 'claude', 'gemini'],
  ])('on %s is carried on after a cut', async (model, first, second) => {
    simulator.script(first, { text: TEXT, fault: 'cut', afterChunks: 6 });
    simulator.script(second, { text: TEXT });
    const chunks = await streamed({ model });
    expect([textOf(chunks), chunks.at(-1).candidates[0].finishReason]).toEqual([TEXT, 'STOP']);
  });

  it('that cannot be saved makes the client throw', async () => {
    simulator.script('claude', [{ text: TEXT, fault: 'cut' }, { fault: 'overloaded' }]);
    await expect(streamed({ model: 'claude' })).rejects.toThrow(/UNAVAILABLE|Incomplete JSON/);
  });

  it('is kept alive by blank lines, since some clients stop at a comment', async () => {
    simulator.script('gemini', { firstTokenDelayMs: 350 });
    const response = await post('gemini:streamGenerateContent?alt=sse', {
      contents: [{ parts: [{ text: 'hi' }] }],
    });
    expect(await response.text()).toMatch(/^\n+data: /);
  });
});

describe('on pass-through', () => {
  const contents = [{ role: 'user', parts: [{ text: 'hi' }] }];

  it("a stream's parts can be sent back as one turn, with the empty text that ends them", async () => {
    const chunks = await streamed({ model: 'vertex' });
    const parts = chunks.flatMap(({ candidates }) => candidates[0].content.parts);
    expect(parts.at(-1)).toEqual({ text: '' });
    const history = [...contents, { role: 'model', parts }, ...contents];
    await client.models.generateContent({ model: 'vertex', contents: history });
    expect(sent('vertex').contents[1].parts).toEqual(parts.slice(0, -1));
  });

  it('an empty text goes with its signature, once that has been refused', async () => {
    const refusal = { code: 400, message: 'Corrupted thought signature.' };
    simulator.script('vertex', [rawJson({ error: refusal }, 400), {}]);
    const parts = [{ text: 'Hello.' }, { text: '', thoughtSignature: 'c2lnbmVk' }];
    const history = [...contents, { role: 'model', parts }, ...contents];
    await client.models.generateContent({ model: 'vertex', contents: history });
    expect(sent('vertex').contents[1].parts).toEqual([parts[0]]);
  });

  it('the body goes on as it came, and a translation names what it drops', async () => {
    const body = {
      contents,
      safetySettings: [],
      tools: [{ googleSearch: {} }],
      generationConfig: { topK: 64, mediaResolution: 'MEDIA_RESOLUTION_LOW' },
    };
    await post('gemini-3.8-flash:generateContent', body);
    expect(sent('gemini')).toEqual(body);
    const { headers } = await post('claude:generateContent', body);
    expect(headers.get('x-seawall-dropped')).toMatch(
      /web_search, safety_settings, generation_config.media_resolution/,
    );
  });

  it.each([
    [{ includeThoughts: true }, { includeThoughts: true }],
    [{ thinkingBudget: 20_000 }, { thinkingLevel: 'HIGH' }],
  ])('the thinking %j reaches another model as %j', async (thinkingConfig, fitted) => {
    await post('gemini:generateContent', { contents, generationConfig: { thinkingConfig } });
    expect(sent('gemini').generationConfig.thinkingConfig).toEqual(fitted);
  });

  it('a thinking level in lower case is passed on, and taken', async () => {
    const body = { contents, generationConfig: { thinkingConfig: { thinkingLevel: 'high' } } };
    const { status } = await post('gemini-3.8-flash:generateContent', body);
    expect([status, sent('gemini')]).toEqual([200, body]);
  });

  it("the route's prompt and cap are added", async () => {
    await client.models.generateContent({ model: 'team/chat:fast', contents });
    expect(sent('gemini')).toMatchObject({
      systemInstruction: { parts: [{ text: 'Be brief.' }] },
      generationConfig: { maxOutputTokens: 50 },
    });
  });

  it("a count is the provider's own", async () => {
    simulator.script('gemini', { usage: { input: 1234 } });
    expect((await client.models.countTokens({ model: 'gemini', contents })).totalTokens).toBe(1234);
  });

  it("a guard reaches a call's arguments and its result, whatever their names", async () => {
    const turns = [
      { role: 'model', parts: [{ functionCall: { name: 'f', args: { name: CARD } } }] },
      { role: 'user', parts: [{ functionResponse: { name: 'f', response: { id: CARD } } }] },
    ];
    await client.models.generateContent({ model: 'masked', contents: [...contents, ...turns] });
    expect(JSON.stringify(sent('gemini')).match(/masked card|1111 1111/g)).toEqual([
      'masked card',
      'masked card',
    ]);
  });
});

it("reads the snake case and the bare objects of Google's own examples", async () => {
  await post('claude:generateContent', {
    system_instruction: { parts: { text: 'Be kind.' } },
    contents: { parts: { text: 'hi' } },
    generation_config: { max_output_tokens: 77 },
  });
  expect(JSON.stringify(sent('claude'))).toMatch(/(?=.*Be kind)(?=.*"max_tokens":77)/);
});

it.each([
  ['gemini:generateContent', {}, 400, /`contents` is required/],
  [
    'gemini:generateContent',
    { contents: [{}], generationConfig: {}, generation_config: {} },
    400,
    /has both/,
  ],
  ['gemini:streamGenerateContent', { contents: [{}] }, 400, /alt=sse/],
  ['locked:generateContent', { contents: [{}], tools }, 400, /weather/],
  ['nothing:generateContent', { contents: [{}] }, 404, /no such route/],
  ['gemini:embedContent', {}, 404, /ROUTE:generateContent/],
])("refuses %s with %j in Google's form", async (path, body, code, words) => {
  expect((await (await post(path, body)).json()).error).toMatchObject({
    code,
    message: expect.stringMatching(words),
    status: expect.any(String),
  });
});

it('pays for the service tier that it asks for, except at a vendor that is not asked for it', async () => {
  const ask = async (model, serviceTier) => {
    simulator.script(model, { usage: { input: 0, output: 1000, reasoning: 0 } });
    const request = { model, contents: 'hi', config: { serviceTier } };
    const { headers } = (await client.models.generateContent(request)).sdkHttpResponse;
    return { cost: Number(headers['x-seawall-cost']), dropped: headers['x-seawall-dropped'] };
  };
  const usual = await ask('gemini');
  expect(usual.cost).toBeGreaterThan(0);
  expect((await ask('gemini', 'priority')).cost).toBeCloseTo(usual.cost * 1.8, 9);
  expect((await ask('gemini', 'flex')).cost).toBeCloseTo(usual.cost / 2, 9);
  expect(await ask('claude', 'priority')).toEqual({
    cost: (await ask('claude')).cost,
    dropped: 'service_tier',
  });
});

it('takes the key from its header, and says when to come back', async () => {
  const ask = (key) => connect(key).models.generateContent({ model: 'gemini', contents: 'hi' });
  await expect(ask('wrong')).rejects.toMatchObject({ status: 401 });
  await ask('slow-key');
  await expect(ask('slow-key')).rejects.toThrow(/RESOURCE_EXHAUSTED.*"retryDelay":"\d+s"/);
});

it('lists the routes as models', async () => {
  expect((await client.models.list()).page.map(({ name }) => name)).toContain('models/to-openai');
});
