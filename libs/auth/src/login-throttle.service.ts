import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { GatewayError, Log } from '#core';
import { Fleet, Keys, WindowCounter } from '#redis';

export const FAILURES_A_WINDOW = 20;
const WINDOW_SECONDS = 60;
const MOST_BLOCKED_ADDRESSES = 10_000;

/**
 * Counts failed log-ins by address, for the fleet. It is asked only after a credential has failed, so
 * a stranger behind the same load balancer can never lock a good one out.
 */
@Injectable()
export class LoginThrottle {
  private readonly failures: WindowCounter;
  /** Spares Redis the rest of a flood. */
  private readonly blockedUntil = new LRUCache<string, number>({ max: MOST_BLOCKED_ADDRESSES });

  constructor(
    fleet: Fleet,
    private readonly keys: Keys,
    private readonly log: Log,
  ) {
    this.failures = new WindowCounter(fleet, WINDOW_SECONDS);
  }

  /** Rejects with a 401 that gives `reason`, or with a 429 once the address has failed too often. */
  async refuse(reason: string, address = 'unknown'): Promise<never> {
    let retryAfterMs = (this.blockedUntil.get(address) ?? 0) - performance.now();
    if (retryAfterMs <= 0) {
      const { count, endsInMs } = await this.failures.add(this.keys.failedLogins(address), 1);
      if (count <= FAILURES_A_WINDOW) throw new GatewayError('unauthorized', reason);
      if (count === FAILURES_A_WINDOW + 1) this.log.warn({ address }, 'too many failed log-ins');
      retryAfterMs = endsInMs;
      this.blockedUntil.set(address, performance.now() + endsInMs);
    }
    const message = `${reason} Too many log-ins from this address have failed.`;
    throw new GatewayError('rate_limit_exceeded', message, { retryAfterMs });
  }
}
