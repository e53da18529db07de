import { addTotals, totalsIn, withoutDetail, type DayRows, type UsageRow } from './usage-rows.js';

/** Past this many rows, the oldest days lose their users and tags. */
const MOST_ROWS = 100_000;

/** Usage that a replica holds in its memory. */
export class DayBook {
  readonly days = new Map<string, DayRows>();

  on(day: string): DayRows {
    return this.days.getOrInsertComputed(day, () => new Map());
  }

  add(day: string, rows: Iterable<readonly [name: string, row: UsageRow]>): void {
    const sum = this.on(day);
    for (const [name, { owner, totals }] of rows) addTotals(totalsIn(sum, owner, name), totals);
  }

  /** Removes up to `count` of a day's rows. */
  take(day: string, count: number): DayRows {
    const rows = this.on(day);
    const taken = new Map(rows.entries().take(count));
    for (const name of taken.keys()) rows.delete(name);
    if (rows.size === 0) this.days.delete(day);
    return taken;
  }

  /** `isCopy`: Redis has it all too, so the oldest days may go altogether. */
  trim(firstKept: string, { isCopy }: { isCopy: boolean }): void {
    let room = MOST_ROWS;
    for (const day of [...this.days.keys()].sort().reverse()) {
      if (this.on(day).size > room) this.dropDetail(day);
      room -= this.on(day).size;
      if (day < firstKept || (isCopy && room < 0)) this.days.delete(day);
    }
  }

  private dropDetail(day: string): void {
    const folded: DayRows = new Map();
    for (const { owner, totals } of this.on(day).values()) {
      addTotals(totalsIn(folded, withoutDetail(owner)), totals);
    }
    this.days.set(day, folded);
  }
}
