import { randomUUID } from 'node:crypto';
import type { Model } from '#config';
import type { Caller, Exchange, Fallback } from '#core';
import { BreakerMirror } from './breaker-mirror.js';
import {
  FIRST_EPOCH,
  FIRST_SNAPSHOT,
  isBlamed,
  rulesOf,
  type Action,
  type BreakerState,
  type Rest,
  type RestReason,
  type Snapshot,
  type Verdict,
} from './breaker-store.js';
import { windowReportOf, type BreakerReport } from './breaker-report.js';
import { LocalBreaker } from './local-breaker.js';
import { PendingCalls, sourceOf } from './pending-calls.js';
import { SinglePermit, type CallVerdict, type Permit } from './permit.js';
import type { RedisBreakerStore } from './redis-breaker.store.js';
import { isLarge, sizeOf } from './request-size.js';
import { Rests } from './rests.js';

const GOOD_CALLS_WAIT_MS = 100;
const PROBE_LEASE_MS = 5000;
/** The longest rest, whatever a provider's Retry-After says. */
const LONGEST_REST_MS = 5 * 60_000;

const capped = (restMs: number) => Math.ceil(Math.min(restMs, LONGEST_REST_MS));

/** The parts of a request that a breaker reads. */
type BreakerRequest = Pick<Exchange, 'caller' | 'demand'>;

export interface BreakerEvents {
  /** Not for a rest with the same cause as the last, unless the model has answered in between. */
  onRest(model: Model, cause: string, forMs: number): void;
  onTransition(model: Model, from: BreakerState, to: BreakerState, epoch: string): void;
  /** The other replicas should read this breaker again. */
  onChange(model: Model): void;
}

/** One model's breaker as this replica sees it: the fleet's while Redis answers, else its own. */
export class Breaker {
  private readonly mirror = new BreakerMirror((from, to) =>
    this.events.onTransition(this.model, from, to, this.snapshot.epoch),
  );
  private readonly pending = new PendingCalls();
  private snapshot = FIRST_SNAPSHOT;
  private seenAt = 0;
  private rests = new Rests(FIRST_SNAPSHOT, 0);
  private unconfirmedRests = 0;
  private local?: LocalBreaker;
  private refused = 0;
  private announcedCause?: string;
  private flushTimer?: NodeJS.Timeout;

  constructor(
    public model: Model,
    private readonly store: RedisBreakerStore,
    private readonly events: BreakerEvents,
  ) {}

  get state(): BreakerState {
    return this.mirror.state;
  }

  /** Why the model is resting for everyone, if it is. */
  get restCause(): string | undefined {
    return this.rests.leftMs(performance.now()) > 0 ? this.rests.cause : undefined;
  }

  /** The share of recent calls that failed or were slow. Undefined without recent calls. */
  get badShare(): number | undefined {
    const { good, slow, failed } = this.snapshot;
    return good + slow + failed > 0 ? (slow + failed) / (good + slow + failed) : undefined;
  }

  /** Why the model takes no call of this request now, if so. */
  blockedReason({ caller, demand }: BreakerRequest): Fallback | undefined {
    const { model, snapshot } = this;
    const isOpen = this.state === 'open' && isBlamed(snapshot.blamed, sourceOf(caller));
    const blocked = this.blockedForAll(isOpen);
    if (blocked) return blocked;
    const retryAfterMs = this.rests.largeLeftMs(demand, performance.now());
    return retryAfterMs > 0 ? { model, reason: 'rate_limited', retryAfterMs } : undefined;
  }

  /** Whether a request that it turns away while other models remain may be let through once none does. */
  get takesLastResorts(): boolean {
    const { state, snapshot } = this;
    if (this.restCause !== undefined) return false;
    return state === 'half_open' || (state === 'open' && snapshot.openedBy === 'slow');
  }

  /** Why this caller is better served by another model, if there is one. */
  warningFor(caller: Caller): Fallback | undefined {
    const { model, snapshot } = this;
    if (this.rests.avoidLeftMs(performance.now()) > 0) return { model, reason: 'rate_limited' };
    const suspected =
      this.left(snapshot.suspectForMs) > 0 &&
      Object.values(sourceOf(caller)).includes(snapshot.suspect);
    return suspected ? { model, reason: 'circuit_open' } : undefined;
  }

  /** Costs a Redis round trip only for a probe. `lastResort`: the request has no other model left. */
  acquire(
    request: BreakerRequest,
    lastResort: boolean,
  ): Permit | Fallback | Promise<Permit | Fallback> {
    const blocked = this.blockedReason(request);
    // A slow answer is better than none.
    const isOnlySlow = blocked?.reason === 'circuit_open' && lastResort && this.takesLastResorts;
    if (blocked && !isOnlySlow) return this.refuse(blocked);
    if (this.state !== 'closed' && !isOnlySlow) return this.acquireProbe(request, lastResort);
    const { caller } = request;
    const { epoch } = this.snapshot;
    return new SinglePermit(
      false,
      (verdict, tookMs) =>
        this.record(verdict === 'outrun' ? 'slow' : verdict, 1, tookMs, caller, epoch),
      () => this.witness(caller),
    );
  }

  refuse(fallback: Fallback): Fallback {
    this.refused++;
    return fallback;
  }

  /** Keeps the whole fleet off the model. Without a reason, only while another model can serve. */
  rest(forMs: number, reason?: RestReason, cause?: string): void {
    const cappedMs = capped(forMs);
    const now = performance.now();
    const leftMs = reason ? this.rests.leftMs(now) : this.rests.avoidLeftMs(now);
    // Every call in flight reports the same failure, and one write to Redis is enough.
    if (leftMs < cappedMs * 0.9) {
      void this.beginRest({ type: 'rest', forMs: cappedMs, reason, cause });
    }
  }

  /** The same after a 429. A large request may have met a limit on tokens, which smaller ones would not. */
  restAfterRateLimit(request: BreakerRequest, forMs: number, cause?: string): void {
    const { demand } = request;
    if (!isLarge(demand)) this.rest(forMs, cause === undefined ? undefined : 'rate_limited', cause);
    else if (cause !== undefined && !this.blockedReason(request)) {
      void this.beginRest({ type: 'rest', forMs: capped(forMs), from: sizeOf(demand) });
    }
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
    const { restCause } = this;
    return {
      model: this.model.id,
      state: this.state,
      ...windowReportOf(this.snapshot),
      retryAfterMs: Math.ceil(this.blockedForAll(this.state === 'open')?.retryAfterMs ?? 0),
      resting: restCause !== undefined,
      restCause,
    };
  }

  shutDown(): void {
    clearTimeout(this.flushTimer);
    this.mirror.shutDown();
  }

  private blockedForAll(isOpen: boolean): Fallback | undefined {
    const { model, snapshot } = this;
    const restMs = this.rests.leftMs(performance.now());
    if (this.state === 'forced_open') {
      return { model, reason: 'circuit_open', retryAfterMs: model.breaker.maxOpenMs };
    }
    if (isOpen) {
      return {
        model,
        reason: 'circuit_open',
        retryAfterMs: Math.max(restMs, this.left(snapshot.openForMs)),
      };
    }
    return restMs > 0 ? { model, reason: this.rests.reason, retryAfterMs: restMs } : undefined;
  }

  /** It holds here at once, since the next request may come before Redis has answered. */
  private async beginRest(rest: Rest): Promise<void> {
    this.rests.add(rest, performance.now());
    this.unconfirmedRests++;
    await this.step(rest);
    this.unconfirmedRests--;
  }

  private witness(caller: Caller): void {
    this.record('good', 0, 0, caller, this.snapshot.epoch);
  }

  private record(
    verdict: Verdict | undefined,
    count: number,
    tookMs: number,
    caller: Caller,
    epoch: string,
  ): void {
    if (verdict === 'good' && !this.restCause) this.announcedCause = undefined;
    if (!verdict || !this.model.breaker.enabled) return;
    this.pending.add(verdict, count, tookMs, caller, epoch);
    if (verdict !== 'good') void this.sync();
    else this.flushTimer ??= setTimeout(() => void this.sync(), GOOD_CALLS_WAIT_MS).unref();
  }

  private async acquireProbe(
    request: BreakerRequest,
    lastResort: boolean,
  ): Promise<Permit | Fallback> {
    const probe = { id: randomUUID(), ...sourceOf(request.caller) };
    const lease = () => this.step({ type: 'lease', ...probe, leaseMs: PROBE_LEASE_MS, lastResort });
    const { granted, state, epoch } = await lease();
    if (state === 'closed') return this.acquire(request, lastResort);
    if (!granted) {
      return this.refuse(
        this.blockedReason(request) ?? { model: this.model, reason: 'circuit_open' },
      );
    }

    // A probe that hangs lets its lease lapse, or it would hide a recovery until its timeout.
    const { slowCallMs, maxOpenMs } = this.model.breaker;
    const renewUntil = performance.now() + Math.max(slowCallMs, maxOpenMs - 2 * PROBE_LEASE_MS);
    const renewal = setInterval(() => {
      if (performance.now() < renewUntil && epoch === this.snapshot.epoch) void lease();
    }, PROBE_LEASE_MS / 3).unref();
    const settle = (given: CallVerdict | undefined, tookMs: number) => {
      clearInterval(renewal);
      // A probe that lost to a hedge has neither passed nor failed.
      const verdict = given === 'outrun' ? this.snapshot.openedBy : given;
      void this.step({ type: 'settle', ...probe, epoch, verdict, tookMs });
    };
    return new SinglePermit(true, settle, () => this.witness(request.caller));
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
    // An answer to an earlier step does not know of a rest that has just begun.
    if (this.unconfirmedRests === 0) this.rests = new Rests(snapshot, this.seenAt);
    this.mirror.follow(snapshot);
    if (snapshot.restForMs > 0 && snapshot.restCause !== this.announcedCause) {
      this.announcedCause = snapshot.restCause;
      this.events.onRest(this.model, snapshot.restCause, snapshot.restForMs);
    }
    return snapshot;
  }

  /** What is left by now of one of the snapshot's durations. */
  private left(durationMs: number): number {
    return durationMs > 0 ? Math.max(0, this.seenAt + durationMs - performance.now()) : 0;
  }
}
