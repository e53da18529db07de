import { hash } from 'node:crypto';
import { WITNESSES, type Calls, type Verdict } from './breaker-store.js';

/** Caller ids hold users' text, which stays out of Redis. */
export function anonymize(callerId: string): string {
  return hash('sha256', callerId, 'base64url').slice(0, 16);
}

/** Verdicts on their way to the store, so that a thousand good calls cost it one step. */
export class PendingCalls {
  private calls: { verdict: Verdict; count: number; caller: string; epoch: string }[] = [];

  add(verdict: Verdict, caller: string, epoch: string): void {
    const last = this.calls.at(-1);
    if (last?.verdict === verdict && last.caller === caller && last.epoch === epoch) {
      last.count++;
      return;
    }
    this.calls.push({ verdict, count: 1, caller, epoch });
    // Only the last few good callers matter as witnesses, so the earlier ones need only be counted.
    const [first, second] = this.calls;
    if (this.calls.length <= WITNESSES || first?.verdict !== 'good' || second?.verdict !== 'good') {
      return;
    }
    if (first.epoch === second.epoch) second.count += first.count;
    this.calls.shift();
  }

  take(): Calls[] {
    return this.calls.splice(0).map((calls) => ({ ...calls, caller: anonymize(calls.caller) }));
  }
}
