import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { NO_USAGE, RequestBytes, textOf } from '#core';
import { eventsOf } from '../answer-builder.js';
import { parseJsonBody } from '../json/json-body.js';
import { generateCodec } from './gemini.codec.js';
import { GeminiWriter } from './gemini.writer.js';

const text = fc.string({ unit: 'grapheme', minLength: 1 });
const reasoning = fc.record({
  type: fc.constant('reasoning'),
  text,
  signature: fc.record({ dialect: fc.constant('anthropic'), data: text }),
});
const call = fc.record({
  type: fc.constant('tool_call'),
  id: text,
  name: text,
  arguments: text.map((value) => JSON.stringify({ value })),
});

function stream(parts, finish) {
  const writer = new GeminiWriter(true);
  const events = eventsOf({ model: 'm', parts, native: [], finish, usage: NO_USAGE });
  const sent = events.map((event) => writer.write(event)).join('') + writer.end();
  return sent
    .split('\n\n')
    .slice(0, -1)
    .map((event) => JSON.parse(event.slice('data: '.length)).candidates[0]);
}

it('a stream that is sent back as history holds the same reasoning, text and calls', () => {
  const answers = [fc.array(reasoning), fc.array(text), fc.array(call, { minLength: 1 })];
  const property = fc.property(...answers, (thoughts, texts, calls) => {
    const parts = [...thoughts, ...texts.map((text) => ({ type: 'text', text })), ...calls];
    const contents = stream(parts, 'tool_calls').map(({ content }) => content);
    const body = parseJsonBody(RequestBytes.of(Buffer.from(JSON.stringify({ contents }))));
    const { messages } = generateCodec.decode(body, {}, { route: 'r' });
    expect(messages).toHaveLength(1);
    expect(textOf(messages[0].parts)).toBe(texts.join(''));
    expect(messages[0].parts.filter(({ type }) => type !== 'text')).toEqual([
      ...thoughts,
      ...calls,
    ]);
  });
  fc.assert(property, { seed: 1 });
});

it.each([
  ['length', 'MAX_TOKENS'],
  ['tool_calls', 'MALFORMED_FUNCTION_CALL'],
])('half a call that ends in %s is never shown', (finish, finishReason) => {
  const half = { type: 'tool_call', id: 'a', name: 'f', arguments: '{"path":"/' };
  expect(stream([half], finish)).toMatchObject([
    { content: { parts: [{ text: '' }] }, finishReason },
  ]);
});
