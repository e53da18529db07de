import {
  ANYONE,
  isBlamed,
  leastTelling,
  type BreakerState,
  type Calls,
  type Rules,
  type Snapshot,
  type Source,
  type Step,
  type Verdict,
} from './breaker-store.js';
import { CallWindow } from './call-window.js';
import { Rests } from './rests.js';

type StepOf<Type> = Extract<Step, { type: Type }>;

/**
 * One replica's breaker, for when there is no Redis. It follows the Lua scripts step for step, and
 * a property test holds the two together; the reasons for each rule stand in the scripts.
 */
export class LocalBreaker {
  private state: BreakerState;
  private epoch: string;
  private openUntil: number;
  private openMs = 0;
  private openedBy: Verdict;
  private blamed: Source;
  private failMs = 0;
  private probedAt = 0;
  private passed = 0;
  private leases = new Map<string, number>();
  private window = new CallWindow();
  private run = 0;
  private refused: number;
  private witnesses: (Source & { at: number })[] = [];
  private suspect = '';
  private held = 0;
  private suspectUntil = 0;
  private readonly rests: Rests;
  private changed = false;

  /** Carries on from the fleet's breaker as it was last seen, at `seenAt`. */
  constructor(last: Snapshot, seenAt: number) {
    this.state = last.state;
    this.epoch = last.epoch;
    this.refused = last.refused;
    this.openedBy = last.openedBy;
    this.blamed = last.blamed;
    this.openUntil = seenAt + last.openForMs;
    this.rests = new Rests(last, seenAt);
  }

  apply(step: Step, rules: Rules, now: number): Snapshot {
    this.changed = false;
    if (this.state === 'open' && now >= this.openUntil) this.state = 'half_open';
    if (this.state === 'closed') this.window.expire(now, rules);
    if (step.type === 'record') this.record(step, rules, now);
    if (step.type === 'settle') this.settle(step, rules, now);
    if (step.type === 'force') this.force(step);
    if (step.type === 'rest') this.changed = this.rests.add(step, now);
    return this.snapshot(step.type === 'lease' && this.lease(step, rules, now), now);
  }

  private record(step: StepOf<'record'>, rules: Rules, now: number): void {
    this.refused += step.refused;
    for (const calls of step.calls) {
      if (this.state !== 'closed' || calls.epoch !== this.epoch) continue;
      this.witnesses = this.witnesses.filter(
        ({ caller, at }) => caller !== calls.caller && at > now - rules.witnessMs,
      );
      if (calls.verdict === 'good') this.recordGood(calls, rules, now);
      else this.recordBad(calls, rules, now);
      const cause = this.cause(rules);
      if (!cause) continue;
      this.openedBy = cause;
      this.open(step, rules.firstOpenMs, now);
    }
  }

  private recordGood({ key, caller, count }: Calls, rules: Rules, now: number): void {
    this.witnesses.push({ key, caller, at: now });
    if (this.witnesses.length > rules.witnesses) {
      this.witnesses.splice(leastTelling(this.witnesses), 1);
    }
    if (count === 0) return;
    this.run = this.held = 0;
    this.window.add('good', count, now, rules);
  }

  private recordBad(calls: Calls, rules: Rules, now: number): void {
    const { slow, failed } = this.window.totals;
    if (slow + failed === 0) {
      this.blameOnly(calls);
      this.failMs = 0;
    }
    this.blameAlso(calls);
    if (calls.verdict === 'failed') this.failMs = Math.max(this.failMs, calls.tookMs);

    const alone = this.witnesses.length > 0;
    const suspect = this.witnesses.some(({ key }) => key !== calls.key) ? calls.key : calls.caller;
    if (alone && this.suspect === suspect) {
      this.held += calls.count;
      if (this.held + 1 >= rules.minimumCalls && this.suspectUntil <= now) {
        this.suspectUntil = now + rules.firstOpenMs;
        this.changed = true;
      }
      return;
    }
    const count = alone ? 1 : calls.count + this.held;
    this.held = alone ? calls.count - 1 : 0;
    this.suspect = suspect;
    this.suspectUntil = 0;
    this.run = calls.verdict === 'failed' ? this.run + count : 0;
    this.window.add(calls.verdict, count, now, rules);
  }

  private blameOnly({ key, caller }: Source): void {
    this.blamed = { key, caller };
  }

  private blameAlso(source: Source): void {
    const key = this.blamed.key === source.key ? source.key : ANYONE;
    const caller = key !== ANYONE && this.blamed.caller === source.caller ? source.caller : ANYONE;
    this.blamed = { key, caller };
  }

  private cause(rules: Rules): Verdict | undefined {
    const { failed, slow, all } = this.window.totals;
    if (all < rules.minimumCalls) return this.run >= rules.minimumCalls ? 'failed' : undefined;
    if (failed / all >= rules.failureRate) return 'failed';
    return slow / all >= rules.slowCallRate ? 'slow' : undefined;
  }

  private lease(step: StepOf<'lease'>, rules: Rules, now: number): boolean {
    const { state, leases, passed, failMs } = this;
    const unblamed = !isBlamed(this.blamed, step);
    if (state !== 'half_open' && !(state === 'open' && unblamed)) return false;
    for (const [held, expiry] of leases) if (expiry <= now) leases.delete(held);
    if (leases.size === 0) this.probedAt = now;

    const promising = passed > 0 || now - this.probedAt > 2 * failMs + rules.quickMs;
    const allowed =
      (promising ? Math.max(1, rules.probes - passed) : 1) +
      Number(unblamed && state === 'half_open');
    const leased = leases.has(step.id) || leases.size < allowed;
    if (leased) leases.set(step.id, now + step.leaseMs);
    const worthTrying =
      promising || this.openedBy === 'slow' || (unblamed && failMs < rules.quickMs);
    return leased || (step.lastResort && worthTrying);
  }

  private settle(step: StepOf<'settle'>, rules: Rules, now: number): void {
    const { state } = this;
    const { verdict, key, caller } = step;
    if ((state !== 'half_open' && state !== 'open') || step.epoch !== this.epoch) return;
    this.leases.delete(step.id);
    if (verdict === 'failed') [this.openedBy, this.failMs] = [verdict, step.tookMs];
    if (verdict === this.openedBy && state === 'open') {
      this.blameAlso(step);
      this.changed = true;
    } else if (verdict === this.openedBy) {
      this.blameOnly(step);
      const doubled = Math.max(this.openMs * 2, rules.firstOpenMs);
      this.open(step, Math.min(doubled, rules.longestOpenMs), now);
    } else if (verdict && !isBlamed(this.blamed, step)) {
      this.close(step);
      this.witnesses = [{ key, caller, at: now }];
    } else if (verdict && state === 'half_open' && ++this.passed >= rules.probes) {
      this.close(step);
    }
  }

  private force(step: StepOf<'force'>): void {
    if (step.open) {
      this.enter('forced_open', step);
      return;
    }
    this.close(step);
    this.rests.end();
  }

  private open(step: Step, forMs: number, now: number): void {
    this.enter('open', step);
    this.openMs = forMs;
    this.openUntil = now + forMs;
  }

  private close(step: Step): void {
    this.enter('closed', step);
    this.window = new CallWindow();
    this.refused = 0;
  }

  private enter(state: BreakerState, { nextEpoch }: Step): void {
    this.state = state;
    this.epoch = nextEpoch;
    this.leases.clear();
    this.passed = this.run = this.held = this.suspectUntil = 0;
    this.suspect = '';
    this.witnesses = [];
    this.changed = true;
  }

  private snapshot(granted: boolean, now: number): Snapshot {
    const { good, slow, failed } = this.window.totals;
    const left = (until: number) => Math.max(0, until - now);
    return {
      state: this.state,
      epoch: this.epoch,
      openForMs: this.state === 'open' ? left(this.openUntil) : 0,
      openedBy: this.openedBy,
      blamed: this.blamed,
      good,
      slow,
      failed,
      refused: this.refused,
      ...this.rests.snapshot(now),
      suspect: this.suspect,
      suspectForMs: left(this.suspectUntil),
      granted,
      changed: this.changed,
    };
  }
}
