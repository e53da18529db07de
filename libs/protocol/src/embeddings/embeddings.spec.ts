import { describe, expect, it } from '@jest/globals';
import { bodyOf, callOf, tryCall } from '../../test/kit.js';
import { embeddingsCodec } from './embeddings.codec.js';

const requestOf = (fields) =>
  embeddingsCodec.decode(bodyOf({ model: 'm', input: 'a', ...fields }), {});
const FLOATS = JSON.stringify({
  data: [{ object: 'embedding', embedding: [0.5, -2] }],
  usage: { prompt_tokens: 3 },
});
const PACKED = Buffer.from(new Float32Array([0.5, -2]).buffer).toString('base64');

describe('embeddings', () => {
  it.each(
    [[''], [[]], [['a', '']], [[1.5]], [{}], [Array(2049).fill('a')]].map((row, index) => [
      index,
      ...row,
    ]),
  )('refuses bad input %i', (_, input) => {
    expect(() => requestOf({ input })).toThrow('`input` must be');
  });

  it('takes a list of token ids as one input', () => {
    expect(requestOf({ input: [1, 2] }).inputs).toEqual([[1, 2]]);
  });

  it("hands on the provider's own bytes, with their usage", () => {
    const body = Buffer.from(FLOATS);
    const answer = callOf(requestOf({}), 'chat').readAnswer(body);
    expect(answer.body).toBe(body);
    expect(answer.usage.inputTokens).toBe(3);
  });

  it('finds no answer in a body cut anywhere, or short of a vector', () => {
    const { readAnswer } = callOf(requestOf({}), 'chat');
    for (let end = 0; end < FLOATS.length; end++) {
      expect(readAnswer(Buffer.from(FLOATS.slice(0, end)))).toBeUndefined();
    }
    expect(
      callOf(requestOf({ input: ['a', 'b'] }), 'chat').readAnswer(Buffer.from(FLOATS)),
    ).toBeUndefined();
  });

  it.each([
    ['chat', FLOATS],
    ['qwen', FLOATS],
    ['ollama', '{"embeddings":[[0.5,-2]],"prompt_eval_count":3}'],
  ])('packs the floats of %s for a caller who asked for base64', (target, reply) => {
    const answer = callOf(requestOf({ encoding_format: 'base64' }), target).readAnswer(
      Buffer.from(reply),
    );
    expect(JSON.parse(answer.body)).toMatchObject({
      data: [{ index: 0, embedding: PACKED }],
      usage: { total_tokens: 3 },
    });
  });

  it("reads Ollama's floats as a parser would, whatever is cut from them or typed in", () => {
    const reply = '{"model":"e[1]","embeddings":[[0.5,-2,1e-7],[10,0.25]],"prompt_eval_count":3}';
    const { readAnswer } = callOf(requestOf({ input: ['a', 'b'] }), 'ollama');
    const vectorsIn = (text) => {
      try {
        const { embeddings } = JSON.parse(text);
        const isVector = (vector) => vector.length > 0 && vector.every(Number.isFinite);
        return embeddings.length === 2 && embeddings.every(isVector) ? embeddings : undefined;
      } catch {
        return undefined;
      }
    };
    for (let at = 0; at <= reply.length; at++) {
      for (const rest of [
        '',
        reply.slice(at + 1),
        ...[...' ,.0]["x'].map((c) => c + reply.slice(at)),
      ]) {
        const damaged = reply.slice(0, at) + rest;
        const body = readAnswer(Buffer.from(damaged))?.body;
        const vectors = body && JSON.parse(body).data.map(({ embedding }) => embedding);
        expect([damaged, vectors]).toEqual([damaged, vectorsIn(damaged)]);
      }
    }
  });

  it('forbids Ollama to cut an input', () => {
    expect(callOf(requestOf({}), 'ollama').sent).toMatchObject({ input: ['a'], truncate: false });
  });

  it('is unsupported at Anthropic, and with token ids at Ollama', () => {
    expect(tryCall(requestOf({}), 'anthropic')).toEqual({ unsupported: 'embeddings' });
    expect(tryCall(requestOf({ input: [1] }), 'ollama')).toEqual({
      unsupported: 'token ids as input',
    });
  });
});
