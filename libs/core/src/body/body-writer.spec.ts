import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { BodyWriter } from './body-writer.js';

const written = (value) => new BodyWriter().json(value);

describe('BodyWriter', () => {
  it('writes the very text that JSON.stringify does', async () => {
    const string = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string({ size: 'large' }),
      fc.constantFrom('\ud83c', 'a\udf0a', '"', '\\', '\x7f', '\x80', '\x1f', '__proto__'),
    );
    const value = fc.anything({ key: string, values: [string, fc.double(), fc.boolean()] });
    const agrees = fc.property(value, (one) => {
      const members = { one, none: undefined, list: [undefined, null, one] };
      expect(written(members).toString()).toBe(JSON.stringify(members));
    });
    await fc.assert(agrees, { seed: 8, numRuns: 500 });
  });

  it.each([1, 47, 49, 10_000, 32_767, 32_768, 600_000])(
    'loses nothing in a large body of strings of %i characters',
    (length) => {
      const texts = ['a', '堤', '\n'].map((character) => character.repeat(length));
      const list = Array.from({ length: Math.ceil(200_000 / length) }, () => texts);
      const expected = JSON.stringify(list);
      expect(Buffer.concat(written(list).finish()).toString() === expected).toBe(true);
      expect(written(list).toBuffer().toString() === expected).toBe(true);
      expect(written(list).toString() === expected).toBe(true);
    },
  );

  it("leaves one body's bytes alone when it writes the next", () => {
    const first = written({ text: 'first' }).finish();
    written({ text: 'other' }).finish();
    expect(String(first)).toBe('{"text":"first"}');
  });
});
