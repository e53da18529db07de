import { randomUUID } from 'node:crypto';
import type { Model } from '#config';
import type { Fallback } from '#core';
import { BreakerMirror } from './breaker-mirror.js';
import {
  FIRST_EPOCH,
  FIRST_SNAPSHOT,
  rulesOf,
  type Action,
  type BreakerState,
  type RestReason,
  type Snapshot,
  type Verdict,
} from './breaker-store.js';
import { LocalBreaker } from './local-breaker.js';
import { anonymize, PendingCalls } from './pending-calls.js';
import { SinglePermit, type Permit } from './permit.js';
import type { RedisBreakerStore } from './redis-breaker.store.js';

const GOOD_CALLS_WAIT_MS = 100;
const PROBE_LEASE_MS = 5000;
/** No provider's word keeps a model out for longer. */
const LONGEST_REST_MS = 5 * 60_000;

export interface BreakerEvents {
  onTransition(model: Model, from: BreakerState, to: BreakerState): void;
  /** The other replicas should read this breaker again. */
  onChange(model: Model): void;
}

export interface BreakerReport {
  readonly model: string;
  readonly state: BreakerState;
  readonly failureRate: number;
  readonly slowRate: number;
  readonly goodCalls: number;
  readonly failedCalls: number;
  readonly refusedCalls: number;
  readonly retryAfterMs: number;
  readonly resting: boolean;
}

/** One model's breaker as this replica sees it: the fleet's while Redis answers, else its own. */
export class Breaker {
  private readonly mirror = new BreakerMirror((from, to) =>
    this.events.onTransition(this.model, from, to),
  );
  private readonly pending = new PendingCalls();
  private snapshot = FIRST_SNAPSHOT;
  private seenAt = 0;
  private local?: LocalBreaker;
  private refused = 0;
  private flushTimer?: NodeJS.Timeout;

  constructor(
    public model: Model,
    private readonly store: RedisBreakerStore,
    private readonly events: BreakerEvents,
  ) {}

  get state(): BreakerState {
    return this.mirror.state;
  }

  /** The share of recent calls that failed or were slow. Undefined without recent calls. */
  get badShare(): number | undefined {
    const { good, slow, failed } = this.snapshot;
    return good + slow + failed > 0 ? (slow + failed) / (good + slow + failed) : undefined;
  }

  /** Why the model takes no call now, if so. */
  get obstacle(): Fallback | undefined {
    const { model, state, snapshot } = this;
    const restMs = this.left(snapshot.restForMs);
    if (state === 'forced_open') {
      return { model, reason: 'circuit_open', retryAfterMs: model.breaker.maxOpenMs };
    }
    if (state === 'open') {
      return {
        model,
        reason: 'circuit_open',
        retryAfterMs: Math.max(restMs, this.left(snapshot.openForMs)),
      };
    }
    return restMs > 0 ? { model, reason: snapshot.restReason, retryAfterMs: restMs } : undefined;
  }

  /** Why this caller is better served by another model, if there is one. */
  warningFor(callerId: string): Fallback | undefined {
    const { model, snapshot } = this;
    if (this.left(snapshot.avoidForMs) > 0) return { model, reason: 'rate_limited' };
    const suspected =
      this.left(snapshot.suspectForMs) > 0 && snapshot.suspect === anonymize(callerId);
    return suspected ? { model, reason: 'circuit_open' } : undefined;
  }

  /** Costs a Redis round trip only while half-open. */
  acquire(callerId: string): Permit | Fallback | Promise<Permit | Fallback> {
    const { obstacle } = this;
    if (obstacle) return this.refuse(obstacle);
    if (this.state === 'half_open') return this.acquireProbe(callerId);
    const { epoch } = this.snapshot;
    return new SinglePermit(false, (verdict) => this.record(verdict, callerId, epoch));
  }

  refuse(fallback: Fallback): Fallback {
    this.refused++;
    return fallback;
  }

  /** Keeps the whole fleet off the model. Without a reason, only while another model can serve. */
  rest(forMs: number, reason?: RestReason): void {
    const cappedMs = Math.ceil(Math.min(forMs, LONGEST_REST_MS));
    const leftMs = this.left(reason ? this.snapshot.restForMs : this.snapshot.avoidForMs);
    // Every call in flight brings the same news, and the fleet need not hear it from each.
    if (leftMs < cappedMs * 0.9) void this.step({ type: 'rest', forMs: cappedMs, reason });
  }

  /** Undefined when Redis did not answer, so that the fleet may not have it. */
  async forceFleet(open: boolean): Promise<Snapshot | undefined> {
    const snapshot = await this.store.apply(this.model, {
      type: 'force',
      open,
      nextEpoch: randomUUID(),
    });
    return snapshot && this.followFleet(snapshot);
  }

  async force(open: boolean): Promise<void> {
    await this.step({ type: 'force', open });
  }

  /** Sends what is pending, and reads the state back. */
  async sync(): Promise<void> {
    clearTimeout(this.flushTimer);
    this.flushTimer = undefined;
    const { refused } = this;
    this.refused = 0;
    await this.step({ type: 'record', calls: this.pending.take(), refused });
  }

  report(): BreakerReport {
    const { good, slow, failed, refused, restForMs } = this.snapshot;
    const calls = Math.max(1, good + slow + failed);
    return {
      model: this.model.id,
      state: this.state,
      failureRate: failed / calls,
      slowRate: slow / calls,
      goodCalls: good + slow,
      failedCalls: failed,
      refusedCalls: refused,
      retryAfterMs: Math.ceil(this.obstacle?.retryAfterMs ?? 0),
      resting: this.left(restForMs) > 0,
    };
  }

  shutDown(): void {
    clearTimeout(this.flushTimer);
    this.mirror.shutDown();
  }

  private record(verdict: Verdict | undefined, callerId: string, epoch: string): void {
    if (!verdict || !this.model.breaker.enabled) return;
    this.pending.add(verdict, callerId, epoch);
    if (verdict !== 'good') void this.sync();
    else this.flushTimer ??= setTimeout(() => void this.sync(), GOOD_CALLS_WAIT_MS).unref();
  }

  private async acquireProbe(callerId: string): Promise<Permit | Fallback> {
    const id = randomUUID();
    const lease = () => this.step({ type: 'lease', id, leaseMs: PROBE_LEASE_MS });
    const { granted, state, epoch } = await lease();
    if (state === 'closed') return this.acquire(callerId);
    if (!granted) {
      return this.refuse(this.obstacle ?? { model: this.model, reason: 'circuit_open' });
    }

    // A probe that hangs lets its lease lapse, or it would hide a recovery until its timeout.
    const { slowCallMs, maxOpenMs } = this.model.breaker;
    const renewUntil = performance.now() + Math.max(slowCallMs, maxOpenMs - 2 * PROBE_LEASE_MS);
    const renewal = setInterval(() => {
      if (performance.now() < renewUntil && epoch === this.snapshot.epoch) void lease();
    }, PROBE_LEASE_MS / 3).unref();
    return new SinglePermit(true, (verdict) => {
      clearInterval(renewal);
      void this.step({ type: 'settle', id, epoch, verdict });
    });
  }

  private async step(action: Action): Promise<Snapshot> {
    const step = { ...action, nextEpoch: randomUUID() };
    const shared = await this.store.apply(this.model, step);
    if (shared) return this.followFleet(shared);
    this.local ??= new LocalBreaker(this.snapshot, Math.floor(this.seenAt));
    return this.follow(this.local.apply(step, rulesOf(this.model), Math.floor(performance.now())));
  }

  private followFleet(snapshot: Snapshot): Snapshot {
    this.local = undefined;
    if (snapshot.changed) this.events.onChange(this.model);
    // Redis has come back empty, but a forced opening lasts until it is reset.
    if (this.state === 'forced_open' && snapshot.epoch === FIRST_EPOCH) {
      void this.forceFleet(true);
      return this.snapshot;
    }
    return this.follow(snapshot);
  }

  private follow(snapshot: Snapshot): Snapshot {
    this.snapshot = snapshot;
    this.seenAt = performance.now();
    this.mirror.follow(snapshot);
    return snapshot;
  }

  /** What is left by now of one of the snapshot's durations. */
  private left(durationMs: number): number {
    return durationMs > 0 ? Math.max(0, this.seenAt + durationMs - performance.now()) : 0;
  }
}
