import { expect, it } from '@jest/globals';
import { free, freeIfWhole } from './free.js';

it('empties a large buffer and its views, and takes no offence at being asked again', () => {
  const whole = Buffer.allocUnsafeSlow(100_000);
  const view = whole.subarray(10, 50_000);
  [view, whole, view].forEach(free);
  expect([whole.length, view.length]).toEqual([0, 0]);
});

it("leaves a small one alone, whose memory may be other buffers' too", () => {
  const small = Buffer.from('tide');
  free(small);
  expect(small.toString()).toBe('tide');
});

it('frees a buffer of unknown origin only if nothing else can be in its memory', () => {
  const whole = Buffer.allocUnsafeSlow(100_000);
  freeIfWhole(whole.subarray(1));
  expect(whole.length).toBe(100_000);
  freeIfWhole(whole);
  expect(whole.length).toBe(0);
});
