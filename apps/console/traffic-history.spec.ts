import { describe, expect, it } from '@jest/globals';
import { TrafficHistory } from './public/traffic-history.js';

const NOTHING = { outcomes: [], answers: [], fallbacks: [], costUsd: [], durationBuckets: [] };

function pointsAfter(...readings: object[]) {
  const history = new TrafficHistory();
  for (const reading of readings) history.add({ startedAt: 1, ...NOTHING, ...reading });
  return history.points;
}

describe('TrafficHistory', () => {
  it('turns totals into rates, counting a new label from zero', () => {
    const [point] = pointsAfter(
      { at: 0, outcomes: Object.entries({ success: 100 }) },
      {
        at: 2000,
        outcomes: Object.entries({ success: 110, fallback: 4 }),
        costUsd: [['gpt', 0.5]],
      },
    );
    expect(Object.fromEntries(point.outcomes)).toEqual({ success: 5, fallback: 2 });
    expect(point.hourlyCost.get('gpt')).toBe(900);
  });

  it.each([
    ['within their buckets', [0, 100, 100], { p50: 300, p99: 496 }],
    ['at the last bound when they lie past it', [50, 50, 100], { p50: 100, p99: 500 }],
    ['nowhere when there was no request', [0, 0, 0], { p50: undefined, p99: undefined }],
  ])('places the quantiles %s', (_, counts, expected) => {
    const durationBuckets = ['0.1', '0.5', '+Inf'].map((bound, index) => [bound, counts[index]]);
    const [point] = pointsAfter({ at: 0 }, { at: 1000, durationBuckets });
    expect(Object.fromEntries(point.latencyMs)).toEqual(expected);
  });

  it("starts afresh when the totals are another process's", () => {
    expect(pointsAfter({ at: 0 }, { at: 1000 }, { at: 2000, startedAt: 2 })).toEqual([]);
  });

  it('keeps only the last minute', () => {
    const readings = Array.from({ length: 200 }, (_, second) => ({ at: second * 1000 }));
    expect(pointsAfter(...readings)[0].at).toBe(139_000);
  });
});
