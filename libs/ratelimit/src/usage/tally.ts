export const COUNTERS = [
  'requests',
  'inputTokens',
  'cachedTokens',
  'cacheWriteTokens',
  'outputTokens',
  'costNanos',
] as const;

export type Totals = Record<(typeof COUNTERS)[number], number>;

/** One day's totals, by account. */
export type Tally = Map<string, Totals>;

export interface Account {
  readonly model: string;
  readonly key: string | null;
  readonly tenant: string | null;
}

/** The tenant goes last, since it alone is a caller's text and may hold the separator. */
export function accountName(model: string, key = '', tenant = ''): string {
  return `${model}\t${key}\t${tenant}`;
}

export function parseAccount(name: string): Account {
  const [model = '', key = '', ...tenant] = name.split('\t');
  return { model, key: key || null, tenant: tenant.join('\t') || null };
}

export function totalsIn(tally: Tally, account: string): Totals {
  let totals = tally.get(account);
  if (!totals) {
    totals = {
      requests: 0,
      inputTokens: 0,
      cachedTokens: 0,
      cacheWriteTokens: 0,
      outputTokens: 0,
      costNanos: 0,
    };
    tally.set(account, totals);
  }
  return totals;
}

export function addTally(sum: Tally, more: Tally | undefined): void {
  for (const [account, totals] of more ?? []) {
    const into = totalsIn(sum, account);
    for (const counter of COUNTERS) into[counter] += totals[counter];
  }
}
