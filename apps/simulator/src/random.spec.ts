import { describe, expect, it } from '@jest/globals';
import { logNormal, seededRandom, seedOf } from './random.js';

describe('simulated latency', () => {
  const oneSequence = seededRandom(1);

  it.each([
    ['one sequence', () => oneSequence],
    ['a seed for each prompt', (index) => seededRandom(seedOf(`question ${index}`))],
  ])('has its median and its tail when drawn from %s', (_, randomFor) => {
    const draws = Array.from({ length: 20_000 }, (_, i) => logNormal(randomFor(i), 1200, 0.5));
    draws.sort((a, b) => a - b);
    expect(draws[10_000] / 1200).toBeCloseTo(1, 1);
    expect(draws[19_800] / (1200 * Math.exp(0.5 * 2.326))).toBeCloseTo(1, 1);
  });
});
