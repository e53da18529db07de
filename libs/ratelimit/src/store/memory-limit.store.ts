import { isHeadroom, type Meter } from '../meter.js';
import type { Claim, Ticket } from '../ticket.js';
import { fits, waitMsFor, roomOn } from '../decision.js';
import { drained, Levels } from './levels.js';
import type { Charge, LimitStore, StoreReply } from './limit.store.js';

/** How long a level from Redis may be used to refuse locally. Someone may reset a limit by hand. */
const RECALL_MS = 5000;

/**
 * The limits of a replica without Redis. Beside a Redis it mirrors every level that it is told of, so
 * that an outage starts from what the fleet had used, not from nothing.
 */
export class MemoryLimitStore implements LimitStore {
  private readonly levels = new Levels();
  /** The reservations that hold a slot, by meter. Only this replica's, so none needs a lease. */
  private readonly slots = new Map<string, Set<string>>();
  /** What each reservation took, for each of its held claims. */
  private readonly taken = new Map<string, readonly number[]>();
  /** What running calls have been charged on a budget, by the key of its headroom. */
  private readonly running = new Map<string, number>();

  constructor(private readonly now = () => performance.now()) {}

  admit({ claims, isFlexible }: Ticket, id: string): StoreReply {
    const now = this.now();
    const before = this.standings(claims, now);
    if (!claims.every((claim, index) => fits(claim, before[index] ?? 0))) {
      const amounts = isFlexible ? claims.map(({ meter }) => this.runningOn(meter)) : undefined;
      return { granted: false, levels: before, amounts };
    }
    const [taken, amounts]: [number[], number[]] = [[], []];
    let previous = 0;
    for (const claim of claims) {
      const { meter } = claim;
      const charged = isHeadroom(meter) ? (taken.at(-1) ?? 0) : 0;
      const level = this.levelOf(meter, now) + (isHeadroom(meter) ? previous : 0);
      const amount = portionOf(claim, Math.max(0, roomOn(meter, level)));
      if (isHeadroom(meter)) this.addRunning(meter, charged);
      amounts.push(charged + amount);
      if (meter.limit !== 'requests') taken.push(amount);
      previous =
        meter.limit === 'concurrency' ? this.hold(meter, id) : this.levels.add(meter, amount, now);
    }
    if (taken.length > 0) this.taken.set(id, taken);
    const levels = this.standings(claims, now);
    return { granted: true, levels, amounts: isFlexible ? amounts : undefined };
  }

  settle(id: string, charges: readonly Charge[]): readonly number[] {
    const taken = this.taken.get(id);
    if (!taken) return [];
    this.taken.delete(id);
    const now = this.now();
    return charges.map(({ meter, amount }, index) => {
      if (meter.limit === 'concurrency') {
        this.release(meter, id);
        return 0;
      }
      const level = this.levels.add(meter, amount - (taken[index] ?? 0), now);
      if (!isHeadroom(meter)) return level;
      this.addRunning(meter, -(taken[index - 1] ?? 0));
      return 0;
    });
  }

  /** For use that had no reservation. */
  charge({ meter, amount }: Charge): void {
    this.levels.add(meter, amount, this.now());
  }

  levelOf(meter: Meter, now = this.now()): number {
    if (meter.limit === 'concurrency') return this.slots.get(meter.key)?.size ?? 0;
    return this.levels.valueOf(meter, now);
  }

  /** The levels that the claims are judged by: see admit.lua. */
  private standings(claims: readonly Claim[], now: number): number[] {
    let previous = 0;
    return claims.map(({ meter }) => {
      const level = this.levelOf(meter, now);
      return (previous =
        isHeadroom(meter) && level + this.runningOn(meter) > 0 ? level + previous : level);
    });
  }

  private runningOn({ key }: Meter): number {
    return this.running.get(key) ?? 0;
  }

  private addRunning(meter: Meter, amount: number): void {
    const sum = this.runningOn(meter) + amount;
    if (sum > 0) this.running.set(meter.key, sum);
    else this.running.delete(meter.key);
  }

  /** Gives the count of slots now held. */
  hold({ key }: Meter, id: string): number {
    const holders = this.slots.get(key) ?? new Set();
    this.slots.set(key, holders.add(id));
    return holders.size;
  }

  release({ key }: Meter, id: string): void {
    const holders = this.slots.get(key);
    holders?.delete(id);
    if (holders?.size === 0) this.slots.delete(key);
  }

  /** Takes over the levels that Redis gave for a command sent at `askedAt`. */
  mirror(of: readonly { meter: Meter }[], levels: readonly number[], askedAt: number): void {
    levels.forEach((level, index) => {
      const meter = of[index]?.meter;
      if (meter && meter.limit !== 'concurrency' && !isHeadroom(meter)) {
        this.levels.set(meter, level, askedAt, true);
      }
    });
  }

  /**
   * The ticket's levels, if Redis is sure to refuse it, and with the same Retry-After. Only time
   * lowers a `requests` level, so an empty bucket is as Redis last said, less what has drained since.
   * Any other may have been emptied through another replica, and must not be able to wait longer.
   */
  recallRefusal({ claims }: Ticket, now: number): readonly number[] | undefined {
    const levels: number[] = [];
    let knownMs = 0;
    let unknownMs = 0;
    for (const claim of claims) {
      const { meter } = claim;
      if (meter.limit === 'concurrency') {
        levels.push(this.levelOf(meter, now));
        continue;
      }
      const level = meter.limit === 'requests' ? this.levels.find(meter) : undefined;
      if (!level?.confirmed || now - level.at > RECALL_MS) return undefined;
      const value = drained(level, meter.drainPerMs, now);
      const waitMs = waitMsFor(claim, value);
      levels.push(value);
      if (waitMs > 0) knownMs = Math.max(knownMs, waitMs);
      else unknownMs = Math.max(unknownMs, 1 / meter.drainPerMs);
    }
    const isSure = knownMs > 0 && Math.ceil(knownMs / 1000) * 1000 >= unknownMs;
    return isSure ? levels : undefined;
  }
}

/** What a claim takes of `free`. The admit script has the same rule. */
function portionOf({ most, usual, isCap }: Claim, free: number): number {
  if (usual === undefined || (isCap && most <= free)) return Math.min(most, free);
  return Math.min(most, free, Math.max(usual, Math.floor(free / (isCap ? 2 : 8))));
}
