import type { Denial } from './verdict.js';

const SLOT_POLL_MS = 40;
const REFUND_POLL_MS = 250;

export class Waiter {
  private interrupt?: () => void;

  constructor(readonly callerId: string) {}

  /** Ends early when the waiter is woken. */
  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.ceil(delayMs));
      const interrupt = () => {
        clearTimeout(timer);
        resolve();
      };
      this.interrupt = interrupt;
    });
  }

  readonly wake = (): void => this.interrupt?.();
}

/**
 * The requests on this replica that wait for one meter. Callers take turns, and each caller's
 * requests go in order. Only the first in line asks the store, so a long line costs Redis no more.
 */
export class WaitingLine {
  nextTryAt = 0;
  private readonly callers = new Map<string, Set<Waiter>>();
  private reopensAt = 0;

  constructor(private lastDenial: Denial) {
    this.noteDenial(lastDenial);
  }

  first(): Waiter | undefined {
    for (const waiters of this.callers.values()) for (const waiter of waiters) return waiter;
    return undefined;
  }

  /** Without its levels, which may be another caller's. */
  get denial(): Denial {
    const retryAfterMs = Math.max(1, Math.ceil(this.reopensAt - performance.now()));
    return { granted: false, meter: this.lastDenial.meter, retryAfterMs };
  }

  countOf(callerId: string): number {
    return this.callers.get(callerId)?.size ?? 0;
  }

  join(waiter: Waiter): void {
    const waiters = this.callers.get(waiter.callerId) ?? new Set();
    this.callers.set(waiter.callerId, waiters.add(waiter));
  }

  leave(waiter: Waiter): void {
    const { callerId } = waiter;
    const wasFirst = this.first() === waiter;
    const waiters = this.callers.get(callerId) ?? new Set();
    waiters.delete(waiter);
    if (waiters.size === 0) this.callers.delete(callerId);
    if (!wasFirst) return;
    // The caller's other requests go to the back, behind every other caller's.
    if (this.callers.delete(callerId)) this.callers.set(callerId, waiters);
    this.nextTryAt = 0;
    this.first()?.wake();
  }

  noteDenial(denial: Denial): void {
    const now = performance.now();
    this.lastDenial = denial;
    this.reopensAt = now + denial.retryAfterMs;
    this.nextTryAt = now + pauseAfter(denial);
  }
}

function pauseAfter({ meter, retryAfterMs }: Denial): number {
  // A freed slot wakes nobody, or the replica that freed it would always win it back.
  if (meter.limit === 'concurrency') return SLOT_POLL_MS * (0.5 + Math.random());
  return meter.limit === 'tokens' ? Math.min(retryAfterMs, REFUND_POLL_MS) : retryAfterMs;
}
