import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Fleet, Keys, WindowCounter } from '#redis';

const FLOOR_A_SECOND = 10;
const REPORT_INTERVAL_MS = 250;
/** Each second has keys of its own, which must last through the next. */
const KEPT_SECONDS = 3;

const thisSecond = () => Math.floor(Date.now() / 1000);

/** Caps the fleet's retries and hedges, so that they cannot multiply the load on a sick provider. */
@Injectable()
export class RetryBudget implements BeforeApplicationShutdown {
  private readonly counter: WindowCounter;
  private readonly timer = setInterval(() => this.reportCalls(), REPORT_INTERVAL_MS).unref();
  private unreportedCalls = 0;

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
  ) {
    this.counter = new WindowCounter(fleet, KEPT_SECONDS);
  }

  /** For each first call to a provider. */
  noteCall(): void {
    this.unreportedCalls++;
  }

  /** Takes one retry, if this second's are within `share` of the calls in it or in the last. */
  async allowRetry(share: number): Promise<boolean> {
    const second = thisSecond();
    const [retries, calls, earlierCalls] = await Promise.all([
      this.counter.add(this.keys.retryBudget('retries', second), 1),
      this.counter.add(this.keys.retryBudget('calls', second), this.takeCalls()),
      this.counter.add(this.keys.retryBudget('calls', second - 1), 0),
    ]);
    const floor = Math.ceil(FLOOR_A_SECOND / (retries.fleetWide ? 1 : this.fleet.replicas));
    return retries.count <= Math.max(floor, share * Math.max(calls.count, earlierCalls.count));
  }

  beforeApplicationShutdown(): void {
    clearInterval(this.timer);
  }

  private reportCalls(): void {
    if (this.unreportedCalls === 0) return;
    void this.counter.add(this.keys.retryBudget('calls', thisSecond()), this.takeCalls());
  }

  private takeCalls(): number {
    const calls = this.unreportedCalls;
    this.unreportedCalls = 0;
    return calls;
  }
}
