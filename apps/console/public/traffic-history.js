import { sum } from './format.js';

export const SPAN_MS = 60_000;
/** Rates are taken over this many readings, which steadies thin traffic. */
const SMOOTHING = 3;

/** Turns the replica's running totals into the last minute's rates. */
export class TrafficHistory {
  points = [];
  #readings = [];

  add(reading) {
    // Totals from a restarted process, or from another replica, cannot be compared.
    if (this.#readings[0]?.startedAt !== reading.startedAt) {
      this.#readings = [];
      this.points = [];
    }
    const [oldest] = this.#readings;
    this.#readings = [...this.#readings, reading].slice(-SMOOTHING);
    if (!oldest || reading.at <= oldest.at) return;
    this.points = [...this.points, between(oldest, reading)].filter(
      ({ at }) => reading.at - at <= SPAN_MS,
    );
  }
}

function between(before, after) {
  const seconds = (after.at - before.at) / 1000;
  const rates = (name) => {
    const earlier = new Map(before[name]);
    return new Map(
      after[name].map(([label, total]) => [label, (total - (earlier.get(label) ?? 0)) / seconds]),
    );
  };
  const buckets = rates('durationBuckets');
  return {
    at: after.at,
    outcomes: rates('outcomes'),
    answers: rates('answers'),
    fallbacks: rates('fallbacks'),
    hourlyCost: new Map([...rates('costUsd')].map(([model, usd]) => [model, usd * 3600])),
    latencyMs: new Map([
      ['p50', quantileMs(buckets, 0.5)],
      ['p99', quantileMs(buckets, 0.99)],
    ]),
  };
}

/** Interpolates within cumulative buckets, as Prometheus does. Undefined without requests. */
function quantileMs(buckets, quantile) {
  const rank = quantile * (buckets.get('+Inf') ?? 0);
  if (rank === 0) return undefined;
  let [floor, below] = [0, 0];
  for (const [label, upTo] of buckets) {
    if (label === '+Inf') break;
    const ceiling = Number(label) * 1000;
    if (upTo >= rank) return floor + ((ceiling - floor) * (rank - below)) / (upTo - below);
    [floor, below] = [ceiling, upTo];
  }
  return floor;
}

export const total = (rates) => sum([...rates.values()]);
