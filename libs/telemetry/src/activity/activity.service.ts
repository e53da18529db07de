import { Injectable } from '@nestjs/common';
import type { AttemptResult } from '#core';
import type { RecordedCall } from '../records/request-record.js';
import type { RequestLine } from '../request-line.js';
import { latencyBucketOf, Tallies, type TallyRow } from './tallies.js';

/** Rates are taken over this many whole seconds, which steadies thin traffic. */
export const RATE_SECONDS = 3;
const KEPT_SECONDS = 60;
/** Tenants are a caller's text, so only so many are told apart on a route in one second. */
const MOST_HIT_CALLERS = 20;
/** The others are the request's fault, or nobody's. */
const FAILED: readonly AttemptResult[] = ['api_error', 'timeout', 'rate_limited'];
const UNHARMED = new Set(['success', 'cached', 'rejected', 'rate_limited', 'cancelled']);

export interface LastFailure {
  readonly at: number;
  readonly requestId: string;
  readonly cause: string;
  /** The provider's own words, as in the request's record. */
  readonly error?: string;
}

export interface ActivityReading {
  /** Over the last `RATE_SECONDS`. */
  readonly now: readonly TallyRow[];
  readonly minute: readonly TallyRow[];
  readonly lastFailures: readonly (readonly [model: string, failure: LastFailure])[];
}

const thisSecond = () => Math.floor(performance.now() / 1000);

/** What this replica's requests have met in the last minute, for the console. */
@Injectable()
export class Activity {
  private readonly seconds = new Map<number, Tallies>();
  private readonly lastFailures = new Map<string, LastFailure>();

  note(line: RequestLine, calls: readonly RecordedCall[]): void {
    const tallies = this.current();
    const { route = '', outcome, model, fallbackReason, durationMs } = line;
    tallies.add('outcome', route, outcome);
    if (model !== undefined) tallies.add('answeredBy', route, model);
    // Once, however many models the request has passed.
    if (fallbackReason) tallies.add('reason', '', fallbackReason);
    if (calls.length > 0) tallies.add('latency', '', latencyBucketOf(durationMs ?? 0));
    const hasFailure = this.noteCalls(tallies, line.requestId, calls);
    if (UNHARMED.has(outcome) && !hasFailure) return;
    const caller = JSON.stringify([line.key, line.tenant]);
    const hit = tallies.of('hit', route);
    tallies.add(
      'hit',
      route,
      hit.has(caller) || hit.size < MOST_HIT_CALLERS ? caller : '["(other)"]',
    );
  }

  read(): ActivityReading {
    const second = thisSecond();
    const sum = (first: number, last: number) => {
      const total = new Tallies();
      for (const [at, tallies] of this.seconds) {
        if (at >= first && at <= last) total.addAll(tallies.rows());
      }
      return total.rows().toArray();
    };
    return {
      now: sum(second - RATE_SECONDS, second - 1),
      minute: sum(second - KEPT_SECONDS + 1, second),
      lastFailures: [...this.lastFailures],
    };
  }

  /** Says whether any of them failed. */
  private noteCalls(tallies: Tallies, requestId: string, calls: readonly RecordedCall[]): boolean {
    let failed: Set<string> | undefined;
    for (const { model, result, cause = result, error, costUsd } of calls) {
      if (failed?.has(model)) tallies.add('call', model, 'retries');
      if (costUsd > 0) tallies.add('call', model, 'costUsd', costUsd);
      if (result === 'success') tallies.add('call', model, 'answers');
      if (!FAILED.includes(result)) continue;
      (failed ??= new Set()).add(model);
      tallies.add('call', model, 'failures');
      this.lastFailures.set(model, { at: Date.now(), requestId, cause, error });
    }
    return failed !== undefined;
  }

  private current(): Tallies {
    const second = thisSecond();
    let tallies = this.seconds.get(second);
    if (!tallies) {
      for (const at of this.seconds.keys()) {
        if (at <= second - KEPT_SECONDS) this.seconds.delete(at);
      }
      this.seconds.set(second, (tallies = new Tallies()));
    }
    return tallies;
  }
}
