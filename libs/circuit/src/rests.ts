import type { Demand } from '#core';
import type { Rest, RestReason, RestsSnapshot, Size } from './breaker-store.js';
import { isAsLargeAs } from './request-size.js';

/** One model's rests, by this replica's clock. It follows `rest.lua`. */
export class Rests {
  reason: RestReason;
  cause: string;
  private until: number;
  private largeUntil: number;
  private largeFrom: Size;
  private avoidUntil: number;

  constructor(last: RestsSnapshot, seenAt: number) {
    this.reason = last.restReason;
    this.cause = last.restCause;
    this.until = seenAt + last.restForMs;
    this.largeUntil = seenAt + last.largeRestForMs;
    this.largeFrom = last.largeRestFrom;
    this.avoidUntil = seenAt + last.avoidForMs;
  }

  /** False if one as long was under way already. */
  add(rest: Rest, now: number): boolean {
    const endsAt = now + rest.forMs;
    if ('from' in rest) {
      [this.largeUntil, this.largeFrom] = [endsAt, rest.from];
      return true;
    }
    const { reason, cause = '' } = rest;
    if (endsAt <= (reason ? this.until : this.avoidUntil)) return false;
    if (reason) [this.until, this.reason, this.cause] = [endsAt, reason, cause];
    else this.avoidUntil = endsAt;
    return true;
  }

  end(): void {
    this.until = this.largeUntil = this.avoidUntil = 0;
  }

  /** Of the rest that keeps every call away. */
  leftMs(now: number): number {
    return Math.max(0, this.until - now);
  }

  /** Of the time at the back of each plan. */
  avoidLeftMs(now: number): number {
    return Math.max(0, this.avoidUntil - now);
  }

  /** Of the rest that keeps large requests away, if this is one. */
  largeLeftMs(demand: Demand, now: number): number {
    return this.largeUntil > now && isAsLargeAs(demand, this.largeFrom) ? this.largeUntil - now : 0;
  }

  snapshot(now: number): RestsSnapshot {
    return {
      restForMs: this.leftMs(now),
      restReason: this.reason,
      restCause: this.cause,
      largeRestForMs: Math.max(0, this.largeUntil - now),
      largeRestFrom: this.largeFrom,
      avoidForMs: this.avoidLeftMs(now),
    };
  }
}
