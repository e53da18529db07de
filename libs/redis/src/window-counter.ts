import { RateLimiterMemory, RateLimiterRedis } from 'rate-limiter-flexible';
import type { Fleet } from './fleet.js';

export interface WindowCount {
  readonly count: number;
  readonly endsInMs: number;
  /** False when Redis did not answer, so that the count is this replica's alone. */
  readonly fleetWide: boolean;
}

/** Plain counts that lapse a fixed time after their first hit. */
export class WindowCounter {
  private readonly options;
  private readonly local: RateLimiterMemory;
  private shared?: RateLimiterRedis;

  constructor(
    private readonly fleet: Fleet,
    windowSeconds: number,
  ) {
    // `penalty` counts without judging, so `points` plays no part.
    this.options = { keyPrefix: '', points: 1, duration: windowSeconds };
    this.local = new RateLimiterMemory(this.options);
  }

  async add(key: string, amount: number): Promise<WindowCount> {
    const shared = await this.fleet.call((storeClient) => {
      this.shared ??= new RateLimiterRedis({ ...this.options, storeClient });
      return this.shared.penalty(key, amount);
    });
    const { consumedPoints, msBeforeNext } = shared ?? (await this.local.penalty(key, amount));
    return { count: consumedPoints, endsInMs: msBeforeNext, fleetWide: shared !== undefined };
  }
}
