import { expect, it } from '@jest/globals';
import { latencyAt, latencyBucketOf, Tallies } from './tallies.js';

it('gives a quantile of latencies to within 5%, and none without requests', () => {
  const tallies = new Tallies();
  expect(latencyAt(0.5, tallies.of('latency'))).toBeUndefined();
  for (let ms = 10_000; ms > 0; ms--) tallies.add('latency', '', latencyBucketOf(ms));
  for (const quantile of [0.01, 0.5, 0.99]) {
    const ratio = latencyAt(quantile, tallies.of('latency')) / (quantile * 10_000);
    expect(Math.abs(ratio - 1)).toBeLessThan(0.05);
  }
});
