// Replies that say 200 and depart from their dialect.
import { beforeAll, describe, expect, it } from '@jest/globals';
import OpenAI from 'openai';
import {
  helloFrom,
  pairs,
  rawCompletion,
  rawEvents,
  rawMessageStream,
  readReply,
  startGateway,
  startSimulator,
} from '../support/index.js';
import { ask } from './translation/callers.js';

const TOOLS = [{ type: 'function', function: { name: 'read', parameters: { type: 'object' } } }];
const usageOf = (tokens) => ({ usage: { prompt_tokens: 5, completion_tokens: tokens } });
const callDelta = (called, id) => ({
  tool_calls: [{ index: 0, id, type: 'function', function: called }],
});

let simulator, gateway, client;

beforeAll(async () => {
  simulator = await startSimulator();
  const a = { name: 'llama' };
  const alone = { a, b: false, cache: { ttl: '1m' } };
  gateway = await startGateway(
    pairs(simulator, {
      empty: { a },
      odd: { a },
      messages: { a: { type: 'anthropic' }, b: false },
      cut: { a },
      failed: { a: { ...a, breaker: { enabled: false } }, retry: { attempts: 1 } },
      malformed: { a: { ...a, breaker: { minimumCalls: 1 } } },
      alone,
    }),
  );
  client = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: 'any', maxRetries: 0 });
});

const chat = async (model, body) => readReply(await gateway.chat({ model, ...body }));
const streamed = (model) =>
  client.chat.completions
    .stream({ model, messages: [{ role: 'user', content: 'hi' }], tools: TOOLS })
    .finalMessage();

describe.each([false, true])('with stream %s', (stream) => {
  // https://github.com/mnfst/llm-gateway/issues/2709
  it('replaces an empty answer that took no tokens', async () => {
    simulator.script('empty-a', rawCompletion(stream, [{ content: '' }], 'stop', usageOf(0)));
    expect(await chat('empty', { stream })).toMatchObject({
      model: 'empty-b',
      text: helloFrom('empty-b'),
      attempts: 2,
    });
  });

  it('replaces an answer that ends in a call, and has none', async () => {
    simulator.script('empty-a', rawCompletion(stream, [], 'tool_calls', usageOf(9)));
    expect(await chat('empty', { stream })).toMatchObject({ model: 'empty-b', attempts: 2 });
  });

  it.each([
    ['the model chose', 2, {}],
    ['a stop sequence may explain', 0, { stop: ['\n'] }],
  ])('passes on an empty answer that %s', async (_, tokens, body) => {
    simulator.script('empty-a', rawCompletion(stream, [{ content: '' }], 'stop', usageOf(tokens)));
    expect(await chat('empty', { stream, ...body })).toMatchObject({
      model: 'empty-a',
      text: '',
      finish: 'stop',
    });
  });

  it.each([
    ['an empty answer', { content: '' }, 'stop'],
    ['a call that the cap cut', callDelta({ name: 'read', arguments: '{"pa' }, 'c1'), 'length'],
  ])('does not cache %s', async (name, delta, finish) => {
    simulator.script('alone-a', [rawCompletion(stream, [delta], finish, usageOf(0)), {}]);
    const body = { stream, tools: TOOLS, messages: [{ role: 'user', content: name + stream }] };
    expect((await chat('alone', body)).finish).toBe(finish);
    expect((await chat('alone', body)).text).toBe(helloFrom('alone-a'));
  });

  it.each(['network_error', { finish_reason: 'stop', native_finish_reason: 'network_error' }])(
    'replaces an answer that ends in %j',
    async (finish) => {
      simulator.script(
        'failed-a',
        rawCompletion(stream, [{ content: 'Hello' }], finish, usageOf(1)),
      );
      simulator.script('failed-b', { text: 'Hello there.' });
      expect(await chat('failed', { stream })).toMatchObject({
        text: 'Hello there.',
        finish: 'stop',
      });
    },
  );

  it('replaces a malformed call, and does not blame the provider', async () => {
    const finish = 'function_call_filter: MALFORMED_FUNCTION_CALL';
    simulator.script('malformed-a', rawCompletion(stream, [], finish, usageOf(7)));
    for (let turn = 0; turn < 3; turn++) {
      expect(await chat('malformed', { stream })).toMatchObject({
        model: 'malformed-b',
        attempts: 2,
      });
    }
  });

  it.each([
    ['model_context_window_exceeded', 'length', 'max_tokens'],
    ['repetition', 'length', 'max_tokens'],
    ['sensitive', 'content_filter', 'refusal'],
    ['content_filter: PROHIBITED_CONTENT', 'content_filter', 'refusal'],
  ])('gives the finish reason %s as %s', async (given, onChat, onMessages) => {
    simulator.script('odd-a', rawCompletion(stream, [{ content: 'Once' }], given, usageOf(1)));
    expect(await chat('odd', { stream })).toMatchObject({ text: 'Once', finish: onChat });
    const { reply } = await ask(gateway.url, 'anthropic', { model: 'odd', stream });
    expect(reply.stop_reason).toBe(onMessages);
  });

  // https://github.com/BerriAI/litellm/issues/16272
  it('reads reasoning from a list of parts, and gives the caller strings', async () => {
    const thinking = { type: 'thinking', thinking: [{ type: 'text', text: 'Hmm.' }] };
    const content = [thinking, { type: 'text', text: 'Yes.' }];
    simulator.script('odd-a', rawCompletion(stream, [{ content }], 'stop', usageOf(3)));
    const body = await (await gateway.chat({ model: 'odd', stream })).text();
    expect(body).toContain('"content":"Yes.","reasoning_content":"Hmm."');
  });

  it('keeps a list of parts that holds more than text', async () => {
    const content = [
      { type: 'text', text: 'See.' },
      { type: 'image_url', image_url: 'a.png' },
    ];
    simulator.script('odd-a', rawCompletion(stream, [{ content }], 'stop', usageOf(3)));
    const body = await (await gateway.chat({ model: 'odd', stream })).text();
    expect(body).toContain(JSON.stringify(content));
  });
});

// https://github.com/vercel/ai/issues/16507
describe('a tool call whose name comes late', () => {
  const deltas = [
    callDelta({ name: '', arguments: '{"path"' }, 'call_1'),
    callDelta({ name: 'read', arguments: ':"a"}' }),
  ];

  it('reaches the caller whole, in either dialect', async () => {
    simulator.script('odd-a', rawCompletion(true, deltas, 'tool_calls'));
    expect((await streamed('odd')).tool_calls).toMatchObject([
      { id: 'call_1', function: { name: 'read', arguments: '{"path":"a"}' } },
    ]);
    const messages = [{ role: 'user', content: 'hi' }];
    const body = { model: 'odd', max_tokens: 9, stream: true, messages };
    const translated = await (await gateway.post('/v1/messages', body)).text();
    expect(translated).toContain('"id":"call_1","name":"read"');
    expect(translated).toContain(JSON.stringify('{"path":"a"}'));
  });

  it('is not shown if the name never comes', async () => {
    const chunk = (delta) => ({ id: 'c', model: 'm', choices: [{ index: 0, delta }] });
    const opening = { role: 'assistant', content: 'Reading. ' };
    simulator.script('cut-a', rawEvents([opening, deltas[0]].map(chunk)));
    simulator.script('cut-b', { toolCalls: [{ name: 'read', arguments: { path: 'b' } }] });
    expect((await streamed('cut')).tool_calls).toMatchObject([
      { function: { name: 'read', arguments: '{"path":"b"}' } },
    ]);
  });
});

describe('a stream that lacks its opening event', () => {
  it('is given one on Messages', async () => {
    const deltas = [{ type: 'text_delta', text: 'Hull' }];
    const { raw } = rawMessageStream({ type: 'text', text: '' }, deltas, 'end_turn');
    simulator.script('messages-a', { raw: { ...raw, body: raw.body.replace(/.*\n\n/, '') } });
    expect(await ask(gateway.url, 'anthropic', { model: 'messages', stream: true })).toMatchObject({
      text: 'Hull',
      finish: 'end_turn',
    });
  });

  const part = { type: 'output_text', text: 'Hull', annotations: [] };
  const item = { id: 'msg_1', type: 'message', role: 'assistant', content: [part] };
  const usage = { input_tokens: 5, output_tokens: 1 };
  const response = { id: 'resp_1', status: 'completed', output: [item], usage };
  const last = { type: 'response.completed', response };
  const first = { type: 'response.in_progress', response: { id: 'resp_1', output: [] } };

  it.each([[[last]], [[first, last]]])('is given one on Responses: %#', async (events) => {
    simulator.script('odd-a', rawEvents(events));
    const stream = client.responses.stream({ model: 'odd', input: 'hi' });
    expect(await stream.finalResponse()).toMatchObject({ id: 'resp_1', output: [item] });
  });
});
