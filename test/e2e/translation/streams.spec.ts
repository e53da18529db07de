import { afterEach, describe, expect, it } from '@jest/globals';
import {
  readEvents,
  simulated,
  startGateway,
  startSimulator,
  streamedText,
} from '../../support/index.js';
import { ask, CALLERS, PATHS, PROVIDERS, SMALLEST, TOOLS } from './callers.js';

const MODELS = Object.keys(PROVIDERS);
const simulator = await startSimulator();
const gateway = await startGateway({
  ...simulated(
    simulator,
    {
      ...PROVIDERS,
      spare: 'qwen',
      haiku: { type: 'anthropic', name: 'claude-haiku-4-5' },
    },
    Object.fromEntries(MODELS.map((model) => [`${model}-first`, [model, 'spare']])),
  ),
  retry: { attempts: 1 },
  breaker: { enabled: false },
});
afterEach(() => simulator.heal());

const post = (caller, model, fields, headers) =>
  gateway.post(PATHS[caller], { ...SMALLEST[caller], model, ...fields }, headers);
const eventsOf = async (caller, model, fields) =>
  readEvents(await post(caller, model, { stream: true, ...fields }));
const lastCall = (model) => simulator.calls(model).at(-1);
const TWO_CALLS = [1, 2].map((x) => ({ name: 'f', arguments: { x } }));
const sse = (...events) =>
  events
    .map(
      (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
    )
    .join('');
const raw = (body, splitBytes) => ({
  raw: { headers: { 'content-type': 'text/event-stream' }, body, splitBytes },
});

/** A whole stream of one piece of text, in each provider's form. */
const SAYING = {
  gpt: (text) =>
    `${sse({ choices: [{ index: 0, delta: { role: 'assistant', content: text }, finish_reason: 'stop' }] })}data: [DONE]\n\n`,
  qwen: (text) => SAYING.gpt(text),
  gptResponses: (text) =>
    sse(
      { type: 'response.created', response: {} },
      { type: 'response.output_text.delta', delta: text },
      { type: 'response.completed', response: {} },
    ),
  claude: (text) =>
    sse(
      { type: 'message_start', message: {} },
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: 'end_turn' } },
      { type: 'message_stop' },
    ),
  local: (text) => `${JSON.stringify({ message: { content: text }, done: true })}\n`,
};

describe.each(CALLERS.flatMap((caller) => MODELS.map((model) => [caller, model])))(
  'a %s stream from %s',
  (caller, model) => {
    it('keeps multi-byte text that comes a byte at a time', async () => {
      simulator.script(model, raw(SAYING[model]('한글 你好 🙂'), 1));
      expect(streamedText(await eventsOf(caller, model))).toBe('한글 你好 🙂');
    });

    it("is the fallback's alone when an error follows the opening event", async () => {
      simulator.script(model, { fault: 'error_in_200', error: 'overloaded', afterChunks: 0 });
      const events = await eventsOf(caller, `${model}-first`);
      const openings = events.filter(
        ({ data }) =>
          data.type === 'message_start' ||
          data.type === 'response.created' ||
          data.choices?.[0]?.delta.role,
      );
      expect(openings).toHaveLength(1);
      expect(streamedText(events)).toBe('Hello from the simulated provider spare.');
    });

    it('is one answer to the SDK when it is cut and resumed', async () => {
      const text = 'One two three four five six seven eight nine ten.';
      simulator.script(model, { text, fault: 'cut', afterChunks: 4 });
      simulator.script('spare', { text });
      expect((await ask(gateway.url, caller, { model: `${model}-first`, stream: true })).text).toBe(
        text,
      );
    });
  },
);

describe('a session', () => {
  it('remembers multi-byte text that came a byte at a time', async () => {
    const session = { 'x-seawall-session': 's1' };
    simulator.script('gpt', [{ ...raw(SAYING.gpt('한글 你好 🙂'), 1), times: 1 }]);
    await readEvents(await post('chat', 'gpt', { stream: true }, session));
    await post('chat', 'gpt', {}, session);
    expect(lastCall('gpt').body.messages[1]).toEqual({
      role: 'assistant',
      content: '한글 你好 🙂',
    });
  });
});

describe('the order of events', () => {
  it("numbers Anthropic's tool calls from 0 on Chat, though text came first", async () => {
    simulator.script('claude', { text: 'On it.', toolCalls: TWO_CALLS });
    const events = await eventsOf('chat', 'claude', { tools: TOOLS.chat });
    const opened = events
      .flatMap(({ data }) => data.choices?.[0]?.delta.tool_calls ?? [])
      .filter((call) => call.id);
    expect(opened.map((call) => call.index)).toEqual([0, 1]);
  });

  it.each([
    ['text and two calls', { text: 'Ok' }, ['text', 'tool_use', 'tool_use']],
    ['calls only', {}, ['tool_use', 'tool_use']],
  ])(
    'opens, fills and closes each Messages block in turn, for %s',
    async (_, behaviour, blocks) => {
      simulator.script('gpt', { ...behaviour, toolCalls: TWO_CALLS });
      const body = { ...SMALLEST.anthropic, model: 'gpt', stream: true, tools: TOOLS.anthropic };
      const events = await readEvents(await gateway.post('/v1/messages?beta=true', body));
      const steps = events.map(({ event, data }) =>
        [event, data.index, data.content_block?.type ?? data.delta?.type ?? data.delta?.stop_reason]
          .join(' ')
          .trim(),
      );
      expect(steps.filter((step, index) => step !== steps[index - 1])).toEqual([
        'message_start',
        ...blocks.flatMap((type, index) => [
          `content_block_start ${index} ${type}`,
          `content_block_delta ${index} ${type === 'text' ? 'text_delta' : 'input_json_delta'}`,
          `content_block_stop ${index}`,
        ]),
        'message_delta  tool_use',
        'message_stop',
      ]);
    },
  );

  it.each(MODELS)(
    'opens a response, its item and its part before the text of %s',
    async (model) => {
      simulator.script(model, { text: 'word' });
      const events = await eventsOf('responses', model);
      expect(events.map(({ event }) => event.replace('response.', ''))).toEqual([
        ...[
          'created',
          'in_progress',
          'output_item.added',
          'content_part.added',
          'output_text.delta',
        ],
        ...['output_text.done', 'content_part.done', 'output_item.done', 'completed'],
      ]);
    },
  );
});

describe('a tool turn', () => {
  it.each([
    ['chat', 'tool_calls'],
    ['anthropic', 'tool_use'],
  ])('that Ollama ends with stop and no id reaches a %s caller as %s', async (caller, finish) => {
    const lines = [
      {
        message: { role: 'assistant', content: '', tool_calls: [{ function: TWO_CALLS[0] }] },
        done: false,
      },
      { message: { role: 'assistant', content: '' }, done: true, done_reason: 'stop' },
    ];
    simulator.script('local', raw(lines.map((line) => `${JSON.stringify(line)}\n`).join('')));
    const answer = await ask(gateway.url, caller, {
      model: 'local',
      stream: true,
      tools: TOOLS[caller],
    });
    expect(answer).toMatchObject({
      finish,
      calls: [{ id: expect.stringMatching(/^call_/), input: { x: 1 } }],
    });
  });

  it.each([[''], [[{ type: 'text', text: '' }]]])(
    'with the text %j reaches Anthropic as the call alone',
    async (content) => {
      const call = { id: 'c1', type: 'function', function: { name: 'f', arguments: '{}' } };
      const messages = [
        ...SMALLEST.chat.messages,
        { role: 'assistant', content, tool_calls: [call] },
        { role: 'tool', tool_call_id: 'c1', content: 'ok' },
      ];
      expect((await post('chat', 'claude', { messages, tools: TOOLS.chat })).status).toBe(200);
      expect(lastCall('claude').body.messages[1].content).toEqual([
        { type: 'tool_use', id: 'c1', name: 'f', input: {} },
      ]);
    },
  );
});

describe('pass-through', () => {
  it.each([
    ['chat', 'gpt'],
    ['responses', 'gptResponses'],
    ['anthropic', 'claude'],
  ])('keeps unknown fields and events on %s', async (caller, model) => {
    const novelty = { type: 'vendor.novelty', value: 1 };
    simulator.script(model, {
      ...raw(SAYING[model]('a').replace('\n\n', `\n\n${sse(novelty)}`)),
      lenient: true,
    });
    const events = await eventsOf(caller, model, { novelty });
    expect(lastCall(model).body.novelty).toEqual(novelty);
    expect(events.map(({ data }) => data)).toContainEqual(novelty);
  });

  it.each([
    ['2023-06-01', null, 0.5],
    ['2026-10-21', 'temperature', undefined],
  ])(
    "sends Anthropic the caller's version %s and its betas",
    async (version, dropped, temperature) => {
      const headers = { 'anthropic-version': version, 'anthropic-beta': 'one,two' };
      const response = await post('anthropic', 'haiku', { temperature: 0.5 }, headers);
      expect([response.status, response.headers.get('x-seawall-dropped')]).toEqual([200, dropped]);
      expect(lastCall('haiku').headers).toMatchObject(headers);
      expect(lastCall('haiku').body.temperature).toBe(temperature);
    },
  );
});
