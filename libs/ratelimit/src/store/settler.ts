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

/** Reports to Redis what calls used. Each settlement is retried until Redis answers, and counts once. */
export class Settler {
  private readonly sending = new Set<Promise<boolean>>();
  /** No more than the calls that were running when Redis stopped answering. */
  private readonly deferred: Settlement[] = [];
  /** Usage that Redis never saw, summed by meter, so that a long outage needs no more memory. */
  private arrears?: Levels;
  private catchingUp?: Promise<void>;

  constructor(
    private readonly fleet: Fleet,
    private readonly store: RedisLimitStore,
    private readonly onSettled: (
      charges: readonly Charge[],
      levels: readonly number[],
      askedAt: number,
    ) => void,
  ) {}

  get isBehind(): boolean {
    return this.deferred.length > 0 || this.arrears !== undefined;
  }

  settle(id: string, charges: readonly Charge[], mode: SettleMode): void {
    if (this.fleet.up) void this.send({ id, charges, mode });
    else this.deferred.push({ id, charges, mode });
  }

  owe(charges: readonly Charge[]): void {
    for (const { meter, amount } of charges) {
      if (amount === 0) continue;
      this.arrears ??= new Levels();
      const earlier = this.arrears.find(meter);
      this.arrears.set(meter, amount + (earlier ? this.stillOwed(earlier) : 0), performance.now());
    }
  }

  /** An emptied Redis has no record of a reservation, so a repeat would charge nothing. */
  chargeDeferredInFull(): void {
    for (const [index, settlement] of this.deferred.entries()) {
      this.deferred[index] = { ...settlement, mode: 'arrears' };
    }
  }

  catchUp(): Promise<void> {
    return (this.catchingUp ??= this.sendBacklog().finally(() => (this.catchingUp = undefined)));
  }

  /** For shutdown: waits for what is under way, and tries the rest once more. */
  async finish(): Promise<void> {
    await Promise.all(this.sending);
    await this.catchUp();
  }

  private async sendBacklog(): Promise<void> {
    while (this.fleet.up && this.isBehind) {
      const batch = this.deferred.splice(0, BATCH_SIZE);
      const arrears = this.takeArrears();
      if (arrears.length > 0) batch.push({ id: randomUUID(), charges: arrears, mode: 'arrears' });
      const answered = await Promise.all(batch.map((settlement) => this.send(settlement)));
      if (answered.includes(false)) return;
    }
  }

  private send({ id, charges, mode }: Settlement): Promise<boolean> {
    const askedAt = performance.now();
    const sending = this.store.settle(id, charges, mode).then((levels) => {
      this.sending.delete(sending);
      if (levels) this.onSettled(charges, levels, askedAt);
      else this.deferred.push({ id, charges, mode: mode === 'first' ? 'repeat' : mode });
      return levels !== undefined;
    });
    this.sending.add(sending);
    return sending;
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
