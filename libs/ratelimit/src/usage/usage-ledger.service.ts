import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Log, oneAtATime, type AttemptRecord, type Exchange } from '#core';
import { Fleet } from '#redis';
import { DAY_MS, daysFrom, periodAt } from '../calendar.js';
import { UncappedSpend } from '../spend/uncapped-spend.service.js';
import { DayBook } from './day-book.js';
import { UsageOwners } from './usage-owners.js';
import { ReportBuilder, type UsageQuery, type UsageReport } from './usage-report.js';
import { totalsIn, type DayRows, type UsageRow } from './usage-rows.js';
import { KEPT_DAYS, UsageStore, type UsageBatch } from './usage.store.js';

const FLUSH_INTERVAL_MS = 1000;
const ROWS_A_BATCH = 200;
/** How far back a replica can restore the usage that it wrote. */
const COPIED_DAYS = 32;

/** Tokens and cost by day, model, key, tenant, user and tag. */
@Injectable()
export class UsageLedger implements BeforeApplicationShutdown {
  private readonly flush = oneAtATime(() => this.writeBatches());
  private readonly timer = setInterval(() => void this.flush(), FLUSH_INTERVAL_MS).unref();
  private readonly owners = new UsageOwners();
  /** Without Redis nothing is ever written, and this is the whole ledger. */
  private readonly unwritten = new DayBook();
  /** Kept so that it can be written again, to a Redis that has lost it. */
  private readonly written = new DayBook();
  /** The days that Redis must be asked whether it still has. */
  private readonly inDoubt = new Set<string>();
  /** Sent, but not known to have arrived. */
  private batch?: UsageBatch;
  private batches = 0;
  private today = periodAt('day', Date.now());

  constructor(
    private readonly fleet: Fleet,
    private readonly store: UsageStore,
    private readonly uncapped: UncappedSpend,
    private readonly log: Log,
  ) {
    fleet.onBeat((isEmptied) => {
      // On a Cluster, an outage may have emptied the usage's server and not the heartbeat's.
      if (fleet.up && !isEmptied) return;
      for (const day of this.written.days.keys()) this.inDoubt.add(day);
    });
  }

  record(exchange: Exchange, { model, usage, costNanos }: AttemptRecord): void {
    const rows = this.todaysRows();
    const { owner, name } = this.owners.of(exchange, model);
    const totals = totalsIn(rows, owner, name);
    totals.requests++;
    totals.inputTokens += usage.inputTokens;
    totals.cachedTokens += usage.cachedTokens;
    totals.cacheWriteTokens += usage.cacheWriteTokens;
    totals.outputTokens += usage.outputTokens;
    totals.costNanos += costNanos;
  }

  /** Other replicas' usage is up to a second behind. */
  async report(query: UsageQuery): Promise<UsageReport> {
    await this.flush();
    const report = new ReportBuilder(query);
    const [oldest, today] = [daysAgo(KEPT_DAYS), daysAgo(0)];
    let complete = true;
    for (const day of daysFrom(
      query.from > oldest ? query.from : oldest,
      query.to < today ? query.to : today,
    )) {
      const stored = await this.store.read(day, report.needsDetail);
      if (!stored && this.fleet.configured) complete = false;
      for (const row of stored ?? this.unwrittenOn(day)) report.add(day, row);
    }
    return report.build(complete);
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    await this.flush();
    const unwritten = this.batch !== undefined || this.unwritten.days.size > 0;
    if (unwritten && this.fleet.configured) {
      this.log.warn({}, 'redis is down: unwritten usage is lost');
    }
  }

  private todaysRows(): DayRows {
    if (Date.now() >= this.today.endsAt) {
      this.today = periodAt('day', Date.now());
      this.owners.startDay();
      this.unwritten.trim(daysAgo(KEPT_DAYS), { isCopy: false });
      this.written.trim(daysAgo(COPIED_DAYS), { isCopy: true });
    }
    return this.unwritten.on(this.today.name);
  }

  private *unwrittenOn(day: string): Generator<UsageRow> {
    yield* this.unwritten.days.get(day)?.values() ?? [];
    if (this.batch?.day === day) yield* this.batch.rows.values();
  }

  /** Writes what there is now. Chasing what comes meanwhile would never end under load. */
  private async writeBatches(): Promise<void> {
    // Spend goes first, since the backfill takes usage that no meter shows for an earlier release's.
    if (!(await this.uncapped.flush()) || !this.fleet.up || !(await this.writeBatch())) return;
    for (const day of new Set([...this.inDoubt, ...this.unwritten.days.keys()])) {
      this.inDoubt.delete(day);
      let left = this.unwritten.days.get(day)?.size ?? 0;
      do {
        this.batch = { number: ++this.batches, day, rows: this.unwritten.take(day, ROWS_A_BATCH) };
        if (!(await this.writeBatch())) return;
      } while ((left -= ROWS_A_BATCH) > 0);
    }
  }

  /** True once no batch is in doubt. */
  private async writeBatch(): Promise<boolean> {
    const { batch, written, unwritten } = this;
    if (!batch) return true;
    const { day, rows } = batch;
    const result = await this.store.add(batch, written.days.has(day));
    if (!result) return false;
    this.batch = undefined;
    written.add(day, rows);
    if (result === 'lost') unwritten.add(day, written.take(day, Infinity));
    return true;
  }
}

function daysAgo(days: number): string {
  return periodAt('day', Date.now() - days * DAY_MS).name;
}
