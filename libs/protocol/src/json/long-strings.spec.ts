import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { parseJsonBody } from './json-body.js';
import { stringifyBody } from './json-splice.js';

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
  '\\ud83c',
);
const opening = fc.constantFrom('', 'data:image/png;base64,', 'data:image\\/png;base64,', ' ');
/** JSON text, not a value, so that it has escapes, repeated keys and spaces as callers write them. */
const string = fc
  .tuple(opening, padding, fc.constantFrom(1, 400, 1100, 1100, 70_000), padding)
  .map(([start, piece, count, end]) => `"${start}${piece.repeat(count)}${end}"`);
const key = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom('"a"', '"b"', '"7"', '"__proto__"') },
  string,
);
const objectOf = (value) =>
  fc
    .array(fc.tuple(key, value), { maxLength: 4 })
    .map((pairs) => `{${pairs.map((pair) => pair.join(' : ')).join(' ,')}}`);
const document = objectOf(
  fc.oneof(
    string,
    objectOf(string),
    fc.array(string, { maxLength: 3 }).map((items) => `[${items}]`),
  ),
);

const textOf = (body) => (Array.isArray(body) ? Buffer.concat(body) : body).toString();

describe('a body with long strings', () => {
  it('parses as JSON.parse does, and is serialized to the same value', () => {
    const agrees = fc.property(document, (text) => {
      const body = parseJsonBody(Buffer.from(text));
      const expected = JSON.stringify(JSON.parse(text));
      expect(JSON.stringify(body.value) === expected).toBe(true);
      for (const { text, bytes } of body.longStrings ?? []) {
        expect(bytes).toBe(Buffer.byteLength(text));
      }
      expect(JSON.stringify(JSON.parse(textOf(stringifyBody(body.value, body)))) === expected).toBe(
        true,
      );
    });
    fc.assert(agrees, { ...RUNS, numRuns: 100 });
  });

  it('is refused exactly when JSON.parse refuses it, after any one damage', () => {
    const text = JSON.stringify({ a: 'x'.repeat(1100), b: [`${'y'.repeat(1100)}\n`] });
    const agrees = fc.property(
      fc.oneof(fc.nat(text.length), fc.nat(9), fc.integer({ min: 1100, max: 1120 })),
      fc.constantFrom('"', '\\', '\n', ':', '}', ''),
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
        expect(outcome(() => parseJsonBody(damaged).value)).toEqual(
          outcome(() => JSON.parse(damaged.toString())),
        );
      },
    );
    fc.assert(agrees, RUNS);
  });

  it("sends an image's data from the caller's own bytes, into or out of a URL", () => {
    const data = 'QUJD'.repeat(20_000);
    const url = `data:image/png;base64,${data}`;
    for (const [given, wanted] of [
      [url, data],
      [data, url],
    ]) {
      const body = parseJsonBody(Buffer.from(JSON.stringify({ given })));
      const pieces = stringifyBody({ wanted }, body);
      expect(textOf(pieces)).toBe(JSON.stringify({ wanted }));
      expect(pieces[1].buffer).toBe(body.bytes.buffer);
    }
  });
});
