import { describe, expect, it } from '@jest/globals';
import { MessageStream } from '@anthropic-ai/sdk/lib/MessageStream';
import { ChatCompletionStream } from 'openai/lib/ChatCompletionStream';
import { accumulateResponse } from 'openai/lib/responses/ResponseAccumulator';
import { GatewayError, NO_USAGE } from '#core';
import {
  CALLERS,
  chunk,
  CODECS,
  dataOf,
  framesOf,
  answerIn,
  requestOf,
  sse,
  streamCall,
  writerOf,
  written,
} from '../test/kit.js';
import { chatCodec, messagesCodec } from './index.js';

const START = { type: 'start', id: 'first', model: 'a' };
const STOP = { type: 'finish', reason: 'stop' };
const USAGE = { type: 'usage', usage: { ...NO_USAGE, inputTokens: 3, outputTokens: 4 } };
const say = (text) => ({ type: 'text', text });
const asLines = (stream) =>
  new Response(
    dataOf(stream)
      .map((data) => JSON.stringify(data))
      .join('\n'),
  ).body;

/** The text that each dialect's own SDK puts together, which it refuses to do for events out of order. */
const SDK_TEXT = {
  chat: (stream) => ChatCompletionStream.fromReadableStream(asLines(stream)).finalContent(),
  anthropic: async (stream) => {
    const { content } = await MessageStream.fromReadableStream(asLines(stream)).finalMessage();
    return content.map((block) => block.text).join('');
  },
  responses: (stream) =>
    dataOf(stream)
      .reduce((snapshot, event) => accumulateResponse(event, snapshot), undefined)
      .output.flatMap((item) => item.content)
      .map((part) => part.text)
      .join(''),
};

describe.each(CALLERS)('the %s writer', (dialect) => {
  const frames = framesOf(
    streamCall(dialect),
    written(dialect, [START, say('one '), say('two '), STOP]),
  );
  const beforeFinish = frames.findIndex(({ events }) =>
    events.some(({ type }) => type === 'finish'),
  );

  it.each(Array.from({ length: beforeFinish + 1 }, (_, count) => count))(
    'carries on a relayed stream that breaks after %i frames',
    async (count) => {
      const writer = writerOf(dialect);
      const relayed = frames.slice(0, count);
      const stream = [
        ...relayed.map((frame) => writer.relay(frame)),
        ...[{ ...START, id: 'second' }, say('more'), STOP, USAGE].map((event) =>
          writer.write(event),
        ),
        writer.end(),
      ].join('');

      const said = relayed
        .flatMap(({ events }) => events.map((event) => event.text ?? ''))
        .join('');
      expect(await SDK_TEXT[dialect](stream)).toBe(`${said}more`);
      expect(answerIn(dialect, stream)).toMatchObject({
        parts: [say(`${said}more`)],
        usage: USAGE.usage,
      });
      expect(stream.includes('second')).toBe(count === 0 && dialect !== 'responses');
      const numbers = dataOf(stream).flatMap((event) => event.sequence_number ?? []);
      expect(numbers).toEqual([...numbers.keys()]);
    },
  );

  it('keeps back an end marker that follows no finish', () => {
    const marker = dialect === 'anthropic' ? { type: 'message_stop' } : '[DONE]';
    const [frame] = framesOf(streamCall(dialect), sse(marker));
    expect(writerOf(dialect).relay(frame)).toBe('');
  });

  it('relays an event that it does not know', () => {
    const unknown = sse({ type: 'vendor.novelty', value: 1 });
    const [frame] = framesOf(streamCall(dialect), unknown);
    expect(writerOf(dialect).relay(frame)).toContain(
      'data: {"type":"vendor.novelty","value":1}\n\n',
    );
  });

  it('gives each of two interleaved calls its own arguments, and an empty call an object', () => {
    const stream = written(dialect, [
      ...[0, 1, 2].map((index) => ({ type: 'tool_call', index, id: `c${index}`, name: 'f' })),
      ...[
        [0, '{"x"'],
        [1, '{"y"'],
        [0, ':1}'],
        [1, ':2}'],
      ].map(([index, json]) => ({ type: 'tool_arguments', index, json })),
      { type: 'finish', reason: 'tool_calls' },
    ]);
    expect(answerIn(dialect, stream).parts.map((part) => part.arguments)).toEqual([
      '{"x":1}',
      '{"y":2}',
      '{}',
    ]);
    expect(stream).toContain('"{}"');
  });

  it.each([[[]], [[START, say('cut')]]])(
    'fails in an error event after %j and a heartbeat',
    (events) => {
      const writer = writerOf(dialect);
      const error = new GatewayError('stream_interrupted', 'Broke off.');
      const stream =
        events.map((event) => writer.write(event)).join('') +
        writer.heartbeat() +
        writer.fail(error);
      const last = framesOf(streamCall(dialect), stream).at(-1);
      expect([last.end, JSON.parse(last.data).error.message]).toEqual(['error', 'Broke off.']);
    },
  );
});

describe('the Chat writer', () => {
  it('shows no usage to a caller who did not ask for it', () => {
    const usage = { ...chunk({}), choices: [], usage: { prompt_tokens: 1 } };
    const frames = framesOf(
      streamCall('chat'),
      sse(chunk({ role: 'assistant', content: 'a' }, 'stop'), usage, '[DONE]'),
    );
    const writer = chatCodec.createWriter(requestOf('chat', { stream: true }));
    expect(frames.map((frame) => writer.relay(frame)).join('') + writer.end()).toBe(
      sse(chunk({ role: 'assistant', content: 'a' }, 'stop'), '[DONE]'),
    );
  });
});

describe.each(['anthropic', 'responses'])('a signature given to a %s caller', (caller) => {
  it.each([
    { dialect: 'anthropic', data: 'S' },
    { dialect: 'anthropic', data: 'S', redacted: true },
    { dialect: 'responses', data: 'E', id: 'rs_1' },
  ])('comes back as it was: %j', (signature) => {
    const parts = [{ type: 'reasoning', text: signature.redacted ? '' : 'hm', signature }];
    const answer = { model: 'a', parts, native: [], finish: 'stop' };
    const { content, output } = JSON.parse(CODECS[caller].encodeAnswer(answer, requestOf(caller)));
    const next = requestOf(caller, { messages: [{ role: 'assistant', content }], input: output });
    expect(next.messages).toEqual([{ role: 'assistant', parts }]);
  });
});

describe('an error body', () => {
  it.each([
    ['invalid_request', 'invalid_request_error', 'invalid_request', 'invalid_request_error'],
    ['unauthorized', 'authentication_error', 'invalid_api_key', 'authentication_error'],
    ['model_not_found', 'invalid_request_error', 'model_not_found', 'not_found_error'],
    ['body_too_large', 'invalid_request_error', 'body_too_large', 'request_too_large'],
    ['insufficient_quota', 'insufficient_quota', 'insufficient_quota', 'rate_limit_error'],
    ['no_model_available', 'server_error', 'no_model_available', 'overloaded_error'],
    ['internal', 'server_error', 'internal', 'api_error'],
  ])('gives %s its type in each dialect', (ours, type, code, anthropicType) => {
    const error = new GatewayError(ours, 'Why.');
    expect(JSON.parse(chatCodec.encodeError(error, 'r1'))).toEqual({
      error: { message: 'Why.', type, code, param: null },
    });
    expect(JSON.parse(messagesCodec.encodeError(error, 'r1'))).toMatchObject({
      type: 'error',
      error: { type: anthropicType, message: 'Why.' },
      request_id: 'r1',
    });
  });

  it("keeps a provider's own code", () => {
    const error = new GatewayError('invalid_request', 'Why.', { providerCode: 'bio_policy' });
    expect(JSON.parse(chatCodec.encodeError(error, 'r1')).error.code).toBe('bio_policy');
  });
});
