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
  /** This replica's, by key, since `byKeySince`. */
  private readonly byKey = new Map<string, { calls: number; retries: number }>();
  private byKeySince = 0;
  private hadCompany = false;

  constructor(
    private readonly fleet: Fleet,
    private readonly keys: Keys,
  ) {
    this.counter = new WindowCounter(fleet, KEPT_SECONDS);
  }

  /** For each first call to a provider. */
  noteCall(credentialId = ''): void {
    this.unreportedCalls++;
    this.countsOf(credentialId).calls++;
  }

  /** Takes one retry, if this second's are within `share` of the calls in it or in the last. */
  async allowRetry(share: number, credentialId = ''): Promise<boolean> {
    // Beside others, a key whose calls all fail may use its own calls' share and half of the floor.
    const own = this.countsOf(credentialId);
    const ownFloor = Math.ceil(FLOOR_A_SECOND / 2 / this.fleet.replicas);
    if (++own.retries > Math.max(ownFloor, share * own.calls) && this.hasCompany) return false;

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

  private get hasCompany(): boolean {
    return this.byKey.size > 1 || this.hadCompany;
  }

  private countsOf(credentialId: string): { calls: number; retries: number } {
    return this.byKey.getOrInsertComputed(credentialId, () => ({ calls: 0, retries: 0 }));
  }

  private reportCalls(): void {
    if (this.byKeySince !== thisSecond()) {
      this.byKeySince = thisSecond();
      this.hadCompany = this.byKey.size > 1;
      this.byKey.clear();
    }
    if (this.unreportedCalls === 0) return;
    void this.counter.add(this.keys.retryBudget('calls', thisSecond()), this.takeCalls());
  }

  private takeCalls(): number {
    const calls = this.unreportedCalls;
    this.unreportedCalls = 0;
    return calls;
  }
}
