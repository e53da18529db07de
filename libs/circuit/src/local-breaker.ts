import type {
  BreakerState,
  Calls,
  RestReason,
  Rules,
  Snapshot,
  Step,
  Verdict,
} from './breaker-store.js';
import { CallWindow } from './call-window.js';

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
  private openedBy: Verdict = 'failed';
  private passed = 0;
  private leases = new Map<string, number>();
  private window = new CallWindow();
  private run = 0;
  private refused: number;
  private witnesses: { caller: string; at: number }[] = [];
  private suspect = '';
  private held = 0;
  private suspectUntil = 0;
  private restUntil: number;
  private restReason: RestReason;
  private avoidUntil: number;
  private changed = false;

  /** Carries on from the fleet's breaker as it was last seen, at `seenAt`. */
  constructor(last: Snapshot, seenAt: number) {
    this.state = last.state;
    this.epoch = last.epoch;
    this.refused = last.refused;
    this.openUntil = seenAt + last.openForMs;
    this.restUntil = seenAt + last.restForMs;
    this.restReason = last.restReason;
    this.avoidUntil = seenAt + last.avoidForMs;
  }

  apply(step: Step, rules: Rules, now: number): Snapshot {
    this.changed = false;
    if (this.state === 'open' && now >= this.openUntil) this.state = 'half_open';
    if (this.state === 'closed') this.window.expire(now, rules);
    if (step.type === 'record') this.record(step, rules, now);
    if (step.type === 'settle') this.settle(step, rules, now);
    if (step.type === 'force') this.force(step);
    if (step.type === 'rest') this.rest(step, now);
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

  private recordGood({ caller, count }: Calls, rules: Rules, now: number): void {
    this.witnesses = [...this.witnesses, { caller, at: now }].slice(-rules.witnesses);
    this.run = this.held = 0;
    this.window.add('good', count, now, rules);
  }

  private recordBad(calls: Calls, rules: Rules, now: number): void {
    const alone = this.witnesses.length > 0;
    if (alone && this.suspect === calls.caller) {
      this.held += calls.count;
      if (this.held + 1 >= rules.minimumCalls && this.suspectUntil <= now) {
        this.suspectUntil = now + rules.firstOpenMs;
        this.changed = true;
      }
      return;
    }
    const count = alone ? 1 : calls.count + this.held;
    this.held = alone ? calls.count - 1 : 0;
    this.suspect = calls.caller;
    this.suspectUntil = 0;
    this.run = calls.verdict === 'failed' ? this.run + count : 0;
    this.window.add(calls.verdict, count, now, rules);
  }

  private cause(rules: Rules): Verdict | undefined {
    const { failed, slow, all } = this.window.totals;
    if (all < rules.minimumCalls) return this.run >= rules.minimumCalls ? 'failed' : undefined;
    if (failed / all >= rules.failureRate) return 'failed';
    return slow / all >= rules.slowCallRate ? 'slow' : undefined;
  }

  private lease({ id, leaseMs }: StepOf<'lease'>, rules: Rules, now: number): boolean {
    if (this.state !== 'half_open') return false;
    for (const [held, expiry] of this.leases) if (expiry <= now) this.leases.delete(held);
    const allowed = this.passed === 0 ? 1 : Math.max(1, rules.probes - this.passed);
    if (!this.leases.has(id) && this.leases.size >= allowed) return false;
    this.leases.set(id, now + leaseMs);
    return true;
  }

  private settle(step: StepOf<'settle'>, rules: Rules, now: number): void {
    if (this.state !== 'half_open' || step.epoch !== this.epoch) return;
    this.leases.delete(step.id);
    if (step.verdict === 'failed' || step.verdict === this.openedBy) {
      const doubled = Math.max(this.openMs * 2, rules.firstOpenMs);
      this.open(step, Math.min(doubled, rules.longestOpenMs), now);
    } else if (step.verdict && ++this.passed >= rules.probes) {
      this.close(step);
    }
  }

  private force(step: StepOf<'force'>): void {
    if (step.open) {
      this.enter('forced_open', step);
      return;
    }
    this.close(step);
    this.restUntil = this.avoidUntil = 0;
  }

  private rest({ forMs, reason }: StepOf<'rest'>, now: number): void {
    const endsAt = now + forMs;
    this.changed = endsAt > (reason ? this.restUntil : this.avoidUntil);
    if (this.changed && reason) [this.restUntil, this.restReason] = [endsAt, reason];
    else if (this.changed) this.avoidUntil = endsAt;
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
      good,
      slow,
      failed,
      refused: this.refused,
      restForMs: left(this.restUntil),
      restReason: this.restReason,
      avoidForMs: left(this.avoidUntil),
      suspect: this.suspect,
      suspectForMs: left(this.suspectUntil),
      granted,
      changed: this.changed,
    };
  }
}
