import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { addUsage, NO_USAGE, type Answer } from '#core';
import { answer, conversation, name, RUNS, splits, text } from '../test/arbitraries.js';
import {
  bodyOf,
  CALLERS,
  callOf,
  CODECS,
  framesOf,
  answerIn,
  requestOf,
  streamCall,
  writerOf,
  written,
} from '../test/kit.js';
import { eventsOf } from './index.js';

const meaning = ({ model, parts, finish, usage }: Answer) => ({
  model,
  // Messages has the empty object both for no arguments and for those that the cap cut off.
  parts: parts.map((part) =>
    part.arguments === '' && finish === 'length' ? { ...part, arguments: '{}' } : part,
  ),
  finish,
  tokens: usage && addUsage(usage, NO_USAGE),
});

/** It reads each long text as a string. */
const asJson = (value) => JSON.parse(JSON.stringify(value));

const schema = name.map((key) => ({
  type: 'object',
  properties: { [key]: { type: 'string' } },
  required: [key],
  additionalProperties: false,
}));

const neutralRequest = fc.record({
  messages: conversation,
  tools: fc.array(fc.record({ name, description: text, parameters: schema }), {
    minLength: 1,
    maxLength: 3,
  }),
  toolChoice: fc.oneof(fc.constantFrom('auto', 'required'), fc.record({ name })),
  parallelToolCalls: fc.constantFrom(false, undefined),
  format: fc.option(fc.record({ type: fc.constant('schema'), schema, strict: fc.constant(true) }), {
    nil: undefined,
  }),
  maxTokens: fc.integer({ min: 16, max: 99_999 }),
  stream: fc.boolean(),
});

describe.each(CALLERS)('the %s codec', (dialect) => {
  it('gives back the neutral request that it encoded', async () => {
    await fc.assert(
      fc.property(neutralRequest, (neutral) => {
        const request = { ...requestOf('chat'), ...neutral, dialect: 'simple', body: undefined };
        const decoded = CODECS[dialect].decode(bodyOf(callOf(request, dialect).sent), {});
        expect(asJson(decoded)).toMatchObject(asJson(neutral));
        expect(decoded.nativeFeatures).toEqual([]);
      }),
      RUNS,
    );
  });

  it('gives back the whole answer that it encoded', async () => {
    const request = requestOf(dialect);
    await fc.assert(
      fc.property(answer, (given) => {
        const body = Buffer.from(CODECS[dialect].encodeAnswer(given, request));
        const read = callOf(request, dialect).readAnswer(body);
        expect(meaning(read)).toEqual(meaning(given));
        expect(read.body).toBe(body);
      }),
      RUNS,
    );
  });

  it('gives back the answer that it streamed, however the bytes are split', async () => {
    await fc.assert(
      fc.property(answer, splits, (given, sizes) => {
        const stream = written(dialect, eventsOf(given));
        expect(meaning(answerIn(dialect, stream, sizes))).toEqual(meaning(given));
      }),
      RUNS,
    );
  });

  it('relays a stream of its own dialect byte for byte', async () => {
    await fc.assert(
      fc.property(answer, splits, (given, sizes) => {
        const stream = written(dialect, eventsOf(given));
        const writer = writerOf(dialect);
        const relayed = framesOf(streamCall(dialect), stream, sizes).map((frame) =>
          writer.relay(frame),
        );
        expect(relayed.join('') + writer.end()).toBe(stream);
      }),
      RUNS,
    );
  });
});
