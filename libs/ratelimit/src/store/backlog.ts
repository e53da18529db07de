import { randomUUID } from 'node:crypto';
import type { Fleet } from '#redis';
import { drained, Levels, type Level } from './levels.js';
import type { Charge } from './limit.store.js';
import type { RedisLimitStore, SettleMode } from './redis-limit.store.js';

interface Settlement {
  readonly id: string;
  readonly charges: readonly Charge[];
  readonly mode: SettleMode;
}

/** Small enough that no one script or burst of them keeps Redis from admitting. */
const BATCH_SIZE = 200;

/** What this replica still has to tell Redis. Each thing is sent until it is heard, and counts once. */
export class Backlog {
  /** No more than the calls that were running when Redis stopped answering. */
  private readonly settlements: Settlement[] = [];
  /** Use that Redis never saw, summed by meter, so that a long outage needs no more memory. */
  private arrears?: Levels;
  private flushing?: Promise<void>;

  constructor(
    private readonly fleet: Fleet,
    private readonly store: RedisLimitStore,
  ) {}

  get isEmpty(): boolean {
    return this.settlements.length === 0 && !this.arrears;
  }

  defer(id: string, charges: readonly Charge[], mode: SettleMode): void {
    this.settlements.push({ id, charges, mode });
  }

  owe(charges: readonly Charge[]): void {
    for (const { meter, amount } of charges) {
      if (amount === 0) continue;
      this.arrears ??= new Levels();
      const earlier = this.arrears.find(meter);
      this.arrears.set(meter, amount + (earlier ? this.stillOwed(earlier) : 0), performance.now());
    }
  }

  flush(): Promise<void> {
    return (this.flushing ??= this.sendAll().finally(() => (this.flushing = undefined)));
  }

  private async sendAll(): Promise<void> {
    while (this.fleet.up && !this.isEmpty) {
      const batch = this.settlements.splice(0, BATCH_SIZE);
      const arrears = this.takeArrears();
      if (arrears.length > 0) batch.push({ id: randomUUID(), charges: arrears, mode: 'arrears' });
      const heard = await Promise.all(batch.map((settlement) => this.send(settlement)));
      if (heard.includes(false)) return;
    }
  }

  private async send({ id, charges, mode }: Settlement): Promise<boolean> {
    if (await this.store.settle(id, charges, mode)) return true;
    this.defer(id, charges, mode === 'first' ? 'repeat' : mode);
    return false;
  }

  private takeArrears(): Charge[] {
    const charges: Charge[] = [];
    while (this.arrears && charges.length < BATCH_SIZE) {
      const level = this.arrears.pop();
      const amount = level ? this.stillOwed(level) : 0;
      if (!level) this.arrears = undefined;
      else if (amount > 0) charges.push({ meter: level.meter, amount });
    }
    return charges;
  }

  /** What is owed to a rate drains too, at this replica's share of that rate. */
  private stillOwed(level: Level): number {
    return drained(level, level.meter.drainPerMs / this.fleet.replicas, performance.now());
  }
}
