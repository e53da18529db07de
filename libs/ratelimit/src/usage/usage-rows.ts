export const COUNTERS = [
  'requests',
  'inputTokens',
  'cachedTokens',
  'cacheWriteTokens',
  'outputTokens',
  'costNanos',
] as const;

export type Totals = Record<(typeof COUNTERS)[number], number>;

/** Stands for the names past a bound. */
export const OTHER = '(other)';

export interface UsageOwner {
  readonly model: string;
  readonly key: string | null;
  readonly tenant: string | null;
  readonly user: string | null;
  readonly tags: readonly string[] | null;
}

export interface UsageRow {
  readonly owner: UsageOwner;
  readonly totals: Totals;
}

/** One day's rows, by their owners' names. */
export type DayRows = Map<string, UsageRow>;

export function nameOf({ model, key, tenant, user, tags }: UsageOwner): string {
  return JSON.stringify([model, key, tenant, user, tags]);
}

export function hasDetail({ user, tags }: UsageOwner): boolean {
  return user !== null || tags !== null;
}

export function withoutDetail(owner: UsageOwner): UsageOwner {
  return { ...owner, user: null, tags: null };
}

/** For a row past the bound. */
export function withOtherDetail(owner: UsageOwner): UsageOwner {
  return { ...owner, user: owner.user && OTHER, tags: owner.tags && [OTHER] };
}

export function noTotals(): Totals {
  return {
    requests: 0,
    inputTokens: 0,
    cachedTokens: 0,
    cacheWriteTokens: 0,
    outputTokens: 0,
    costNanos: 0,
  };
}

export function totalsIn(rows: DayRows, owner: UsageOwner, name = nameOf(owner)): Totals {
  let row = rows.get(name);
  if (!row) rows.set(name, (row = { owner, totals: noTotals() }));
  return row.totals;
}

export function addTotals(sum: Totals, more: Totals, sign = 1): void {
  for (const counter of COUNTERS) sum[counter] += sign * more[counter];
}
