import { inRuns } from '#core';
import type { Meter } from '../meter.js';
import type { Lease, RedisLimitStore } from './redis-limit.store.js';

const LEASES_A_COMMAND = 200;

/** Keeps the slots of this replica's running calls from lapsing in Redis. */
export class LeaseKeeper {
  private readonly running = new Map<string, readonly Meter[]>();

  constructor(private readonly store: RedisLimitStore) {}

  keep(id: string, slots: readonly Meter[]): void {
    if (slots.length > 0) this.running.set(id, slots);
  }

  drop(id: string): void {
    this.running.delete(id);
  }

  /** Sends all in one pass of the event loop, so that no renewal can follow its call's release. */
  renew(): void {
    const leases: Lease[] = [];
    for (const [id, slots] of this.running) for (const meter of slots) leases.push({ meter, id });
    for (const run of inRuns(leases, LEASES_A_COMMAND)) void this.store.renew(run);
  }
}
