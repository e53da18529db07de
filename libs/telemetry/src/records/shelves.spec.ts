import { expect, it } from '@jest/globals';
import { LocalShelf } from './shelves.js';

it('keeps within its room by dropping the oldest of whoever has most', () => {
  const shelf = new LocalShelf(200_000);
  shelf.add('quiet', 'only one');
  for (let index = 0; index < 5000; index++) shelf.add('busy', String(index).padEnd(100));
  const lines = shelf.lines().map((line) => line.trim());
  expect(shelf.length).toBeLessThanOrEqual(200_000);
  expect([lines[0], lines.at(-1), lines.includes('0')]).toEqual(['only one', '4999', false]);

  expect(shelf.take(Infinity).flatMap((batch) => batch.lines())).toHaveLength(lines.length);
  expect([shelf.length, shelf.lines()]).toEqual([0, []]);
});
