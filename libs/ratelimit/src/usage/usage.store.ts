import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Fleet, Keys, loadScript, scanHash } from '#redis';
import { DAY_MS } from '../calendar.js';
import { MOST_DETAIL_ROWS, MOST_DETAIL_ROWS_OF_A_KEY } from './usage-owners.js';
import {
  addTotals,
  COUNTERS,
  hasDetail,
  nameOf,
  noTotals,
  totalsIn,
  withOtherDetail,
  withoutDetail,
  type DayRows,
  type Totals,
  type UsageOwner,
  type UsageRow,
} from './usage-rows.js';

export const KEPT_DAYS = 400;
/** Users and tags take far more room. This covers a quarter, and the days to report on it. */
const DETAIL_KEPT_DAYS = 100;

export interface UsageBatch {
  /** Counts up from 1. A batch must be taken before the next is sent. */
  readonly number: number;
  readonly day: string;
  readonly rows: DayRows;
}

const ADD_USAGE = loadScript(new URL('lua/add-usage.lua', import.meta.url));

/**
 * Two hashes for each day. The totals' fields are a counter, a model, a key and a tenant, with tabs
 * between. The detail has the part of that with a user or tags: an owner's name, and its six counters.
 */
@Injectable()
export class UsageStore {
  private readonly writer = `batch\t${randomUUID()}`;

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
  ) {}

  /**
   * Undefined if Redis did not answer, and the same batch may then be sent again. `lost`: this is not
   * the day's first batch, but Redis has none of the others, and has not taken it.
   */
  async add({ number, day, rows }: UsageBatch, followsOthers: boolean) {
    const batch = {
      number,
      writer: this.writer,
      followsOthers,
      totals: totalsFieldsOf(rows),
      detail: [...rows].filter(([, { owner }]) => hasDetail(owner)).map(detailOf),
      keptMs: String(KEPT_DAYS * DAY_MS),
      detailKeptMs: String(DETAIL_KEPT_DAYS * DAY_MS),
      mostRows: MOST_DETAIL_ROWS,
      mostRowsOfAKey: MOST_DETAIL_ROWS_OF_A_KEY,
    };
    const keys = [this.keys.usage(day), this.keys.usageDetail(day)];
    const reply = await this.fleet.run(ADD_USAGE, keys, [JSON.stringify(batch)]);
    return reply === undefined ? undefined : reply === 1 ? 'added' : 'lost';
  }

  /** Undefined if Redis did not answer. */
  async read(day: string, withDetail: boolean): Promise<UsageRow[] | undefined> {
    // The detail goes first, so that a batch in between cannot make it more than the totals.
    const detail = withDetail ? await scanHash(this.fleet, this.keys.usageDetail(day)) : [];
    const fields = detail && (await scanHash(this.fleet, this.keys.usage(day)));
    if (!detail || !fields) return undefined;

    const rows: DayRows = new Map();
    for (const [field, amount] of fields) {
      const [name, model = '', key = '', ...tenant] = field.split('\t');
      const counter = COUNTERS.find((known) => known === name);
      const owner = { model, key: key || null, tenant: tenant.join('\t') || null };
      if (counter) totalsIn(rows, { ...owner, user: null, tags: null })[counter] = Number(amount);
    }
    for (const [field, amounts] of detail) {
      if (field.startsWith('#')) continue;
      const row = { owner: parseOwner(field), totals: parseTotals(amounts) };
      rows.set(field, row);
      addTotals(totalsIn(rows, withoutDetail(row.owner)), row.totals, -1);
    }
    return [...rows.values()].filter(({ totals }) => totals.requests > 0);
  }
}

/** Anything but a whole number would fail the script, halfway through the batch. */
function whole(amount: number): number {
  const rounded = Math.round(amount);
  return rounded > 0 && Number.isSafeInteger(rounded) ? rounded : 0;
}

/** The tenant goes last, since it alone is a caller's text and may hold a tab. */
function totalsFieldsOf(rows: DayRows): string[] {
  const sums = new Map<string, Totals>();
  for (const { owner, totals } of rows.values()) {
    const name = `${owner.model}\t${owner.key ?? ''}\t${owner.tenant ?? ''}`;
    addTotals(sums.getOrInsertComputed(name, noTotals), totals);
  }
  return [...sums].flatMap(([name, totals]) =>
    COUNTERS.flatMap((counter) => {
      const amount = whole(totals[counter]);
      return amount > 0 ? [`${counter}\t${name.toWellFormed()}`, String(amount)] : [];
    }),
  );
}

function detailOf([name, { owner, totals }]: [string, UsageRow]) {
  const amounts = COUNTERS.map((counter) => whole(totals[counter]));
  return [name, owner.key?.toWellFormed() ?? '', nameOf(withOtherDetail(owner)), amounts];
}

function parseOwner(name: string): UsageOwner {
  type Name = [string, string | null, string | null, string | null, string[] | null];
  const [model, key, tenant, user, tags] = JSON.parse(name) as Name;
  return { model, key, tenant, user, tags };
}

function parseTotals(amounts: string): Totals {
  const totals = noTotals();
  const figures = amounts.split(' ');
  for (const [index, counter] of COUNTERS.entries()) totals[counter] = Number(figures[index]);
  return totals;
}
