import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { withoutLoneSurrogates } from './lone-surrogates.js';

it('changes a string as toWellFormed does, wherever its bytes are split', async () => {
  const piece = fc.constantFrom(
    ...['\\ud800', '\\uDBFF', '\\ud9a0', '\\udc00', '\\uDFFF', '\\ud7ff', '\\ue000'],
    ...['\\\\', 'ud800', '\\n', '🌊', 'a'],
  );
  const agrees = fc.property(fc.array(piece), fc.nat(40), (pieces, split) => {
    const text = `"${pieces.join('')}"`;
    const json = Buffer.from(text);
    const mended = withoutLoneSurrogates([json.subarray(0, split), json.subarray(split)]);
    expect(JSON.parse(mended.toString())).toBe(JSON.parse(text).toWellFormed());
    expect(json.toString()).toBe(text);
  });
  await fc.assert(agrees, { seed: 8, numRuns: 500 });
});
