import type { SpendCap } from '#config';

export const DAY_MS = 86_400_000;

export const PERIODS = ['day', 'month'] as const;

export interface Period {
  /** 2027-01-31 for a day, 2027-01 for a month. */
  readonly name: string;
  readonly endsAt: number;
}

/** The UTC day or month that a moment falls in. */
export function periodAt(period: SpendCap['period'], epochMs: number): Period {
  const date = new Date(epochMs);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  return period === 'day'
    ? {
        name: date.toISOString().slice(0, 10),
        endsAt: Date.UTC(year, month, date.getUTCDate() + 1),
      }
    : { name: date.toISOString().slice(0, 7), endsAt: Date.UTC(year, month + 1) };
}

/** The names of the days from one to another, both included. */
export function* daysFrom(first: string, last: string): Generator<string> {
  for (let at = Date.parse(first); at <= Date.parse(last); at += DAY_MS) {
    yield periodAt('day', at).name;
  }
}
