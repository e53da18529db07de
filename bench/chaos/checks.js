import { figure, percentile } from '../support/figures.js';

export const atLeast = (measure, value, bar, unit = '') => ({
  measure,
  result: exact(value, unit),
  required: `at least ${bar}${unit}`,
  passed: value >= bar,
});

export const atMost = (measure, value, bar, unit = '') => ({
  measure,
  result: exact(value, unit),
  required: `at most ${bar}${unit}`,
  passed: value <= bar,
});

/** A share just short of the bar must not be rounded up to it. */
const exact = (value, unit) =>
  (unit === '%' ? String(Math.floor(value * 1000) / 1000) : figure(value)) + unit;

export const withOutcome = (samples, ...outcomes) =>
  samples.filter(({ outcome }) => outcomes.includes(outcome));

export const percentWith = (samples, ...outcomes) =>
  (100 * withOutcome(samples, ...outcomes).length) / samples.length;

export const latency = (samples, share) =>
  percentile(
    samples.map(({ ms }) => ms),
    share,
  );

export const served = (samples, measure = 'Served by a real model') =>
  atLeast(`${measure}, of ${figure(samples.length)}`, percentWith(samples, 'served'), 99.99, '%');

export const servedOrRefused = (samples) =>
  atMost(
    `Neither served nor refused with a Retry-After, of ${figure(samples.length)}`,
    samples.length - withOutcome(samples, 'served', 'refused').length,
    0,
  );

export function p99Rise(samples, baseline, what, bar) {
  const [own, base] = [samples, baseline].map((run) => latency(run, 0.99));
  const measure = `p99 of ${figure(own)} ms over ${what} ${figure(base)} ms`;
  return atMost(measure, 100 * (own / base - 1), bar, '%');
}
