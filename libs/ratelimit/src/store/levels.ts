import { LRUCache } from 'lru-cache';
import type { Meter } from '../meter.js';

export interface Level {
  meter: Meter;
  value: number;
  at: number;
  /** Redis gave this value, and this replica has not changed it since. */
  confirmed: boolean;
}

const MOST_USER_LEVELS = 100_000;
const MOST_NAMED_LEVELS = 50_000;

export function drained({ value, at }: Level, drainPerMs: number, now: number): number {
  return Math.max(0, value - Math.max(0, now - at) * drainPerMs);
}

/** Meters' levels in bounded memory. Users are kept apart, so no crowd can push a budget out. */
export class Levels {
  private readonly users = new LRUCache<string, Level>({ max: MOST_USER_LEVELS });
  private readonly named = new LRUCache<string, Level>({ max: MOST_NAMED_LEVELS });

  find(meter: Meter): Level | undefined {
    return this.shelfOf(meter).get(meter.key);
  }

  valueOf(meter: Meter, now: number): number {
    const level = this.find(meter);
    return level ? drained(level, meter.drainPerMs, now) : 0;
  }

  set(meter: Meter, value: number, at: number, confirmed = false): void {
    const level = this.find(meter);
    if (!level) {
      this.shelfOf(meter).set(meter.key, { meter, value, at, confirmed });
      return;
    }
    level.meter = meter;
    level.value = value;
    level.at = at;
    level.confirmed = confirmed;
  }

  /** Gives the new value, which is never below zero. */
  add(meter: Meter, amount: number, now: number): number {
    const value = Math.max(0, this.valueOf(meter, now) + amount);
    this.set(meter, value, now);
    return value;
  }

  /** Removes one level, those of keys, tenants, models and global first. */
  pop(): Level | undefined {
    return this.named.pop() ?? this.users.pop();
  }

  private shelfOf({ scope }: Meter): LRUCache<string, Level> {
    return scope === 'user' ? this.users : this.named;
  }
}
