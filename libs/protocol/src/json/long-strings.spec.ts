import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { joinTexts, LongText } from '#core';
import { stringifyBody } from './json-splice.js';
import { bodyOf } from '../../test/kit.js';

const RUNS = { seed: 21, numRuns: 300 };

const padding = fc.constantFrom(
  'a',
  'a 堤',
  ' \\\\ \\"',
  'QUJD',
  '堤',
  '🌊',
  '\\"',
  '\\\\',
  '\\n',
  '\\u0041',
  '\\u00e9\\u5824',
  '\\uD83C\\udf0a',
  'é',
);
const opening = fc.constantFrom('', 'data:image/png;base64,', 'data:image\\/png;base64,', ' ');
/** JSON text, not a value, so that it has escapes, repeated keys and spaces as callers write them. */
const string = fc
  .tuple(opening, padding, fc.constantFrom(1, 20, 400, 1100, 1100, 70_000), padding)
  .map(([start, piece, count, end]) => `"${start}${piece.repeat(count)}${end}"`);
const key = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom('"a"', '"text"', '"content"', '"7"', '"__proto__"') },
  string,
);
const objectOf = (value, selector = (pair) => pair) =>
  fc
    .uniqueArray(fc.tuple(key, value), { maxLength: 4, selector })
    .map((pairs) => `{${pairs.map((pair) => pair.join(' : ')).join(' ,')}}`);
const document = objectOf(
  fc.oneof(
    string,
    // Only the top level may repeat a key.
    objectOf(string, ([name]) => JSON.parse(name)),
    fc.array(string, { maxLength: 3 }).map((items) => `[${items}]`),
  ),
);

const textOf = (body) => (Array.isArray(body) ? Buffer.concat(body) : body).toString();

describe('a body with long strings', () => {
  it('parses as JSON.parse does, and is serialized to the same value', async () => {
    const agrees = fc.property(document, (text) => {
      const body = bodyOf(text);
      const expected = JSON.stringify(JSON.parse(text));
      expect(JSON.stringify(body.value) === expected).toBe(true);
      expect(JSON.stringify(JSON.parse(textOf(stringifyBody(body.value)))) === expected).toBe(true);
    });
    await fc.assert(agrees, { ...RUNS, numRuns: 100 });
  });

  it('is refused exactly when JSON.parse refuses it, after any one damage', async () => {
    const text = JSON.stringify({ text: 'x'.repeat(1100), b: [`${'y'.repeat(1100)}\n`] });
    const agrees = fc.property(
      fc.oneof(fc.nat(text.length), fc.nat(9), fc.integer({ min: 1100, max: 1120 })),
      fc.constantFrom('"', '\\', '\n', ':', '}', '', '\\u12', '\\u12g4', '\\x', '\0', '\\u0041'),
      (at, typed) => {
        const damaged = Buffer.from(
          typed ? text.slice(0, at) + typed + text.slice(at) : text.slice(0, at),
        );
        const outcome = (parse) => {
          try {
            return parse();
          } catch (error) {
            return error instanceof SyntaxError || error.code === 'invalid_request'
              ? 'refused'
              : error;
          }
        };
        expect(outcome(() => JSON.parse(JSON.stringify(bodyOf(damaged).value)))).toEqual(
          outcome(() => JSON.parse(damaged.toString())),
        );
      },
    );
    await fc.assert(agrees, RUNS);
  });

  it('knows the size of each without decoding it, alone or joined to others', async () => {
    const measures = fc.property(fc.array(string, { minLength: 1, maxLength: 3 }), (strings) => {
      const texts = strings.map((json) => bodyOf(`{"text":${json}}`).value.text);
      const joined = joinTexts(texts, '\n"堤');
      const expected = strings.map((json) => JSON.parse(json)).join('\n"堤');
      expect(String(joined) === expected).toBe(true);
      expect(joined.length).toBe(expected.length);
      if (joined instanceof LongText) expect(joined.bytes).toBe(Buffer.byteLength(expected));
      expect(JSON.parse(textOf(stringifyBody({ joined }))).joined === expected).toBe(true);
    });
    await fc.assert(measures, RUNS);
  });

  it('keeps only the large ones in its bytes once it has very many, and counts the rest as parsed', () => {
    const [short, large] = ['x'.repeat(64), 'y'.repeat(512)];
    const { input } = bodyOf({ input: [...Array(10_001).fill(short), large] }).value;
    expect(input.slice(-3).map((text) => [text instanceof LongText, String(text)])).toEqual([
      [true, short],
      [false, short],
      [true, large],
    ]);
    expect(() => bodyOf({ input: Array(130_000).fill(short) })).toThrow('more than 8 MB');
  });

  it('finds the end of a string wherever in a word its last escape falls', () => {
    for (const escape of ['\\"', '\\\\', '\\\\\\"', '\\ud83c', '堤', '']) {
      for (let length = 600; length < 609; length++) {
        const json = `{"text":"${'x'.repeat(length)}${escape}"}`;
        expect(String(bodyOf(json).value.text)).toBe(JSON.parse(json).text);
      }
    }
  });
});
