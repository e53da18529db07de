/** What is counted, whose it is, and the name of the count, as in `outcome`, a route, `fallback`. */
export type TallyRow = readonly [kind: TallyKind, subject: string, name: string, amount: number];

/**
 * - `outcome`, `answeredBy` and `hit` are by route. A hit's name is a key and a tenant, as JSON.
 * - `call` is by model.
 * - `reason` and `latency` are of all requests, under an empty subject.
 */
export type TallyKind = 'outcome' | 'answeredBy' | 'hit' | 'call' | 'reason' | 'latency';

type Counts = Map<string, number>;

const newMap = <Value>() => new Map<string, Value>();

export class Tallies {
  private readonly kinds = new Map<TallyKind, Map<string, Counts>>();

  add(kind: TallyKind, subject: string, name: string, amount = 1): void {
    const counts = this.kinds
      .getOrInsertComputed(kind, newMap<Counts>)
      .getOrInsertComputed(subject, newMap<number>);
    counts.set(name, (counts.get(name) ?? 0) + amount);
  }

  addAll(rows: Iterable<TallyRow>): void {
    for (const row of rows) this.add(...row);
  }

  of(kind: TallyKind, subject = ''): ReadonlyMap<string, number> {
    return this.kinds.get(kind)?.get(subject) ?? new Map();
  }

  *rows(): Generator<TallyRow> {
    for (const [kind, subjects] of this.kinds) {
      for (const [subject, counts] of subjects) {
        for (const [name, amount] of counts) yield [kind, subject, name, amount];
      }
    }
  }
}

/** Buckets that are each 9% wider than the last. */
const BUCKETS_A_DOUBLING = 8;

export function latencyBucketOf(ms: number): string {
  return String(Math.round(Math.log2(Math.max(1, ms)) * BUCKETS_A_DOUBLING));
}

/** Undefined without requests. */
export function latencyAt(
  quantile: number,
  buckets: ReadonlyMap<string, number>,
): number | undefined {
  const sorted = [...buckets]
    .map(([bucket, count]) => [Number(bucket), count] as const)
    .sort((a, b) => a[0] - b[0]);
  let rank = quantile * sorted.reduce((sum, [, count]) => sum + count, 0);
  const found = sorted.find(([, count]) => (rank -= count) <= 0);
  return found && 2 ** (found[0] / BUCKETS_A_DOUBLING);
}
