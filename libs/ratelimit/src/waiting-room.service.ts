import { Injectable } from '@nestjs/common';
import type { Exchange } from '#core';
import { Limiter } from './limiter.service.js';
import type { Meter } from './meter.js';
import type { Profile } from './profiles.service.js';
import type { Ticket } from './ticket.js';
import type { Denial, Verdict } from './verdict.js';
import { Waiter, WaitingLine } from './waiting-line.js';

export const MOST_WAITING = 5000;
export const MOST_WAITING_A_CALLER = 1000;

/** One request's wish to be admitted. */
interface Visit {
  readonly ticket: Ticket;
  readonly exchange: Exchange;
  readonly profile: Profile;
  readonly arrivedAt: number;
}

/** Admission with `maxWait`: a request that is refused queues at the meter that refused it. */
@Injectable()
export class WaitingRoom {
  private readonly lines = new Map<string, WaitingLine>();
  private waiting = 0;

  constructor(private readonly limiter: Limiter) {}

  /** Rejects with the exchange's abort reason if that comes while it waits. */
  admit(ticket: Ticket, exchange: Exchange, profile: Profile): Verdict | Promise<Verdict> {
    const mayWait = ticket.claims.some(({ meter }) => patienceMs(profile, meter) > 0);
    if (!mayWait) return this.limiter.admit(ticket);
    return this.admitPatiently({ ticket, exchange, profile, arrivedAt: performance.now() });
  }

  private async admitPatiently(visit: Visit): Promise<Verdict> {
    let verdict = this.lineAhead(visit)?.denial ?? (await this.limiter.admit(visit.ticket));
    while (!verdict.granted && worthWaiting(visit, verdict)) {
      const { key } = verdict.meter;
      verdict = await this.queue(visit, verdict);
      if (!verdict.granted && verdict.meter.key === key) break;
    }
    return verdict;
  }

  /** A newcomer who can wait goes behind those who already do. */
  private lineAhead({ ticket, profile }: Visit): WaitingLine | undefined {
    if (this.lines.size === 0 || !ticket.canEverFit) return undefined;
    return ticket.claims
      .filter(({ meter }) => patienceMs(profile, meter) > 0)
      .map(({ meter }) => this.lines.get(lineName(meter, profile)))
      .find((line) => line !== undefined);
  }

  private async queue(visit: Visit, denial: Denial): Promise<Verdict> {
    const { caller, signal } = visit.exchange;
    const name = lineName(denial.meter, visit.profile);
    const line = this.lines.get(name) ?? new WaitingLine(denial);
    if (this.waiting >= MOST_WAITING || line.countOf(caller.id) >= MOST_WAITING_A_CALLER) {
      return denial;
    }
    const waiter = new Waiter(caller.id);
    this.lines.set(name, line);
    line.join(waiter);
    this.waiting++;
    signal.addEventListener('abort', waiter.wake);
    try {
      return await this.waitInLine(visit, line, waiter);
    } finally {
      signal.removeEventListener('abort', waiter.wake);
      this.waiting--;
      line.leave(waiter);
      if (!line.first()) this.lines.delete(name);
    }
  }

  /** Ends on a grant, on a denial by another meter, or when waiting is no more use. */
  private async waitInLine(visit: Visit, line: WaitingLine, waiter: Waiter): Promise<Verdict> {
    const { meter } = line.denial;
    const giveUpAt = givesUpAt(visit, meter);
    for (;;) {
      visit.exchange.throwIfAborted();
      const now = performance.now();
      const tryAt = line.first() === waiter ? line.nextTryAt : Infinity;
      if (now >= tryAt) {
        const verdict = await this.limiter.admit(visit.ticket);
        if (verdict.granted || verdict.meter.key !== meter.key) return verdict;
        if (!worthWaiting(visit, verdict)) return verdict;
        line.noteDenial(verdict);
      } else if (now >= giveUpAt) {
        return line.denial;
      } else {
        await waiter.sleep(Math.min(tryAt, giveUpAt) - now);
      }
    }
  }
}

/** Low priority has less room on a meter, so it must not hold up the line of those with more. */
function lineName(meter: Meter, { priority }: Profile): string {
  return `${priority} ${meter.key}`;
}

function patienceMs(profile: Profile, meter: Meter): number {
  return meter.limit === 'spend' ? 0 : (profile.maxWaitMs ?? meter.maxWaitMs ?? 0);
}

function givesUpAt({ arrivedAt, exchange, profile }: Visit, meter: Meter): number {
  return Math.min(arrivedAt + patienceMs(profile, meter), exchange.deadline);
}

function worthWaiting(visit: Visit, { meter, retryAfterMs, unchecked }: Denial): boolean {
  if (unchecked || retryAfterMs === Infinity) return false;
  // Slots and tokens may come back at any moment; requests only with time.
  const soonestMs = meter.limit === 'requests' ? retryAfterMs : 0;
  return performance.now() + soonestMs < givesUpAt(visit, meter);
}
