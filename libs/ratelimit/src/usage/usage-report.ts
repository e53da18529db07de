import { invalidRequest, NANOS_A_DOLLAR } from '#core';
import { addTotals, noTotals, type Totals, type UsageRow } from './usage-rows.js';

export const DIMENSIONS = ['day', 'model', 'key', 'tenant', 'user', 'tag'] as const;

type Dimension = (typeof DIMENSIONS)[number];
type Names = Partial<Record<Dimension, string | null>>;

export interface UsageQuery {
  /** UTC dates, both included. */
  readonly from: string;
  readonly to: string;
  readonly groupBy: readonly Dimension[];
  /** Only usage under these names counts. */
  readonly only?: Partial<Record<Exclude<Dimension, 'day'>, string>>;
}

/** `requests` counts calls to the model, failed ones too. `inputTokens` includes the cached kinds. */
export type Figures = Omit<Totals, 'costNanos'> & { readonly costUsd: number };

export interface UsageReport {
  /** The newest day first, and then by name. */
  readonly rows: (Names & Figures)[];
  /** It counts each call once, where the rows count one under each of its tags. */
  readonly total: Figures;
  /** False when Redis did not answer: the rows then lack what it holds. */
  readonly complete: boolean;
}

const MOST_ROWS = 200_000;

/** Sums the rows of each day into a query's groups. */
export class ReportBuilder {
  readonly needsDetail: boolean;
  private readonly groups = new Map<string, { names: Names; totals: Totals }>();
  private readonly total = noTotals();

  constructor(private readonly query: UsageQuery) {
    const { groupBy, only } = query;
    this.needsDetail = (['user', 'tag'] as const).some(
      (dimension) => groupBy.includes(dimension) || only?.[dimension] !== undefined,
    );
  }

  add(day: string, { owner, totals }: UsageRow): void {
    const { groupBy, only = {} } = this.query;
    const all = (owner.tags ?? [null]).map((tag): Names => ({ ...owner, day, tag }));
    const wanted = all.filter((names) =>
      Object.entries(only).every(([dimension, name]) => names[dimension as Dimension] === name),
    );
    if (wanted.length > 0) addTotals(this.total, totals);
    for (const names of groupBy.includes('tag') ? wanted : wanted.slice(0, 1)) {
      const entries = groupBy.map((dimension) => [dimension, names[dimension]] as const);
      const group = this.groups.getOrInsertComputed(
        JSON.stringify(entries.map(([, name]) => name)),
        () => ({ names: Object.fromEntries(entries), totals: noTotals() }),
      );
      addTotals(group.totals, totals);
    }
    if (this.groups.size > MOST_ROWS) {
      throw invalidRequest(`The report has over ${MOST_ROWS} rows. Ask for fewer days or groups.`);
    }
  }

  build(complete: boolean): UsageReport {
    const rows = [...this.groups.values()]
      .sort((a, b) => compare(a.names, b.names))
      .map(({ names, totals }) => ({ ...names, ...figuresOf(totals) }));
    return { rows, total: figuresOf(this.total), complete };
  }
}

function compare(a: Names, b: Names): number {
  const differing = DIMENSIONS.find((dimension) => a[dimension] !== b[dimension]);
  if (!differing) return 0;
  const order = (a[differing] ?? '') < (b[differing] ?? '') ? -1 : 1;
  return differing === 'day' ? -order : order;
}

function figuresOf({ costNanos, ...counts }: Totals): Figures {
  return { ...counts, costUsd: costNanos / NANOS_A_DOLLAR };
}
