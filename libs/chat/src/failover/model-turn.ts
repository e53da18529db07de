import type { Breaker, Permit } from '#circuit';
import type { Model } from '#config';
import {
  GatewayError,
  likelyTokens,
  type AttemptRecord,
  type Exchange,
  type FallbackReason,
} from '#core';
import type { ProviderCall } from '#protocol';
import type { Failure } from '#providers';
import { Attempt, type AttemptEnd } from './attempt.js';
import type { Lane } from './lane.js';
import type { Place } from './model-queue.js';
import type { Relay } from './relay.js';
import { retryDelayMs, whenToRetry } from './retry.js';
import type { Broken, Found, Search } from './search.js';

/** After a 429 that is not waited out, the fleet prefers other models for this long. */
const COOL_DOWN_MS = 2000;

interface Clearance {
  readonly permit: Permit;
  readonly quota?: { settle(record: AttemptRecord | undefined): void };
}

/** One model's turn at a request: permit and quota, the call, and its retries. */
export class ModelTurn {
  private readonly exchange: Exchange;
  private readonly model: Model;
  private readonly breaker: Breaker;
  private readonly refusedSettings: string[] = [];

  constructor(
    private readonly search: Search,
    private readonly lane: Lane,
    private readonly place: Place,
  ) {
    this.exchange = search.exchange;
    this.model = place.candidate.model;
    this.breaker = search.services.breakers.of(this.model);
  }

  /** Undefined moves on to the next model. */
  async take(): Promise<Found | undefined> {
    const { model, exchange, search, lane, place } = this;
    const { providers } = search.services;
    if (this.isTooLong()) return undefined;
    for (;;) {
      if (place.retryAt !== undefined && !(await this.waitToRetry(place.retryAt))) return undefined;
      const call = this.prepare();
      const clearance = call && (await this.clear());
      if (!call || !clearance) return undefined;

      const relay =
        search.task.stream &&
        search.task.createRelay(search.task.stream, call, () => this.speak(call));
      // Read before the call, whose own failure would tip a window that has only just begun to fill.
      const { badShare } = this.breaker;
      const end = await this.attempt(call, clearance.permit, relay);
      exchange.attempts.push(end.record);
      clearance.quota?.settle(end.record);
      const { usage } = end.record;
      if (!end.failure) {
        providers.noteRefusedSettings(model, exchange.request, this.refusedSettings);
        const answered = { model, usage, answer: end.answer, dropped: call.dropped };
        return search.claim(lane) ? answered : undefined;
      }
      if (relay?.speaking && end.partial) {
        return this.breakOff(end.failure, { model, usage, partial: end.partial });
      }
      if (lane.cancelled || !this.staysAfter(end.failure, clearance.permit, badShare)) {
        return undefined;
      }
    }
  }

  /** Our count is a guess: only far past the window does it overrule the last model that could answer. */
  private isTooLong(): boolean {
    const { model, search, exchange } = this;
    if (model.contextWindow === undefined || exchange.request.kind !== 'chat') return false;
    const share = likelyTokens(exchange.request.size) / model.contextWindow;
    if (share <= 1 || (share <= 2 && !search.othersRemain(this.lane))) return false;
    const message = `The prompt is longer than the context window of ${model.id} (${model.contextWindow} tokens).`;
    search.queue.passOver(
      { model, reason: 'context_length' },
      new GatewayError('context_length_exceeded', message),
    );
    if (share <= 2) search.queue.defer(this.place);
    return true;
  }

  private prepare(): ProviderCall | undefined {
    const { model, search } = this;
    const call = search.services.providers.prepare(
      this.exchange.request,
      search.task.additionsFor(model),
      model,
      this.refusedSettings,
    );
    if (!('unsupported' in call)) return call;
    const message = `No model of this route supports ${call.unsupported}.`;
    search.queue.passOver(
      { model, reason: 'unsupported' },
      new GatewayError('unsupported', message),
    );
    return undefined;
  }

  /** The quota comes first, so that no probe's lease is held through a wait in its queue. */
  private async clear(): Promise<Clearance | undefined> {
    const { model, exchange, breaker } = this;
    const metered = model.limits && exchange.request.kind !== 'count' && !breaker.obstacle;
    const quota = metered ? await this.takeQuota() : undefined;
    if (metered && !quota) return undefined;

    const permit = await breaker.acquire(exchange.caller.id);
    if ('reason' in permit) this.search.queue.passOver(permit);
    else if (this.lane.cancelled) permit.settle();
    else return { permit, quota };
    quota?.settle(undefined);
    return undefined;
  }

  private async takeQuota(): Promise<Clearance['quota']> {
    const { model, search, place } = this;
    const wait = !search.othersRemain(this.lane);
    const quota = await search.services.quotas.acquire(this.exchange, model, { wait });
    if (quota.granted) return quota;

    const { retryAfterMs, refusal } = quota;
    this.exchange.modelRefusals.push(refusal);
    const neverFits = retryAfterMs === Infinity;
    const message = `The request is larger than the ${refusal.limit} limit of ${model.id} can ever hold.`;
    search.queue.passOver(
      { model, reason: 'rate_limited', retryAfterMs },
      neverFits ? new GatewayError('invalid_request', message) : undefined,
    );
    if (!wait && !neverFits && !place.deferred) search.queue.defer(place);
    return undefined;
  }

  private attempt(
    call: ProviderCall,
    permit: Permit,
    relay: Relay | undefined,
  ): Promise<AttemptEnd> {
    const { model, exchange, place } = this;
    const { services, task } = this.search;
    const { request } = exchange;
    const reasons =
      model.reasoning || (request.kind === 'chat' && request.reasoning?.enabled === true);
    const timeouts = reasons ? place.candidate.reasoningTimeouts : place.candidate.timeouts;
    const attempt = new Attempt({
      exchange,
      model,
      timeouts,
      reasons,
      permit,
      output: task.stream && relay && { stream: task.stream, relay },
      onQuotaLow: (waitMs) => this.breaker.rest(waitMs),
    });
    this.lane.onCancel(() => attempt.cancel());
    if (place.calls++ === 0) services.budget.noteCall();
    exchange.calls++;
    if (Array.isArray(call.body)) exchange.buffers.push(...call.body);

    const options = { stream: relay !== undefined, connectMs: timeouts.connectMs };
    return attempt.run((listener) => services.providers.send(model, call, options, listener));
  }

  private speak({ dropped }: ProviderCall): void {
    const { stream } = this.search.task;
    this.search.claim(this.lane);
    this.exchange.spoken = true;
    if (stream) stream.origin = { source: 'model', model: this.model, dropped };
  }

  private breakOff(failure: Failure, broken: Broken): Broken | undefined {
    const { queue } = this.search;
    // A content filter may stop an answer midway, and that is not for another model to carry on.
    if (failure.refusal && failure.result === 'caller_error') {
      queue.stop(failure.refusal);
      return undefined;
    }
    if (!this.lane.cancelled) queue.passOver({ model: this.model, reason: reasonOf(failure) });
    return broken;
  }

  /** Acts on a failure, and tells whether to call this model again. */
  private staysAfter(failure: Failure, permit: Permit, badShare: number | undefined): boolean {
    const { model, search, place } = this;
    const { refusal, refusedSetting, retryAfterMs } = failure;
    if (refusedSetting && !this.refusedSettings.includes(refusedSetting)) {
      this.refusedSettings.push(refusedSetting);
      place.retryAt = undefined;
      return true;
    }
    if (refusal && failure.result === 'caller_error') {
      search.queue.stop(refusal);
      return false;
    }
    search.queue.passOver({ model, reason: reasonOf(failure), retryAfterMs }, refusal);
    if (refusal && failure.result === 'context_length') {
      search.queue.dropNoLargerThan(model, refusal);
    }

    const policy = place.candidate.retry;
    const situation = {
      calls: place.calls,
      othersRemain: search.othersRemain(this.lane),
      badShare,
    };
    const when =
      permit.isProbe && failure.blame ? 'never' : whenToRetry(failure, policy, situation);
    this.tellFleet(failure, when === 'now' && place.calls === 1);
    place.retryAt = performance.now() + retryDelayMs(failure, policy, place.calls);
    if (when === 'later') search.queue.defer(place);
    return when === 'now';
  }

  private tellFleet(failure: Failure, takenForBlip: boolean): void {
    if (this.exchange.request.kind === 'count') return;
    const { restMs, retryAfterMs = 0, result } = failure;
    const reason = result === 'rate_limited' ? result : 'api_error';
    if (restMs) this.breaker.rest(restMs, reason);
    else if (retryAfterMs > this.place.candidate.retry.maxDelayMs) {
      this.breaker.rest(retryAfterMs, reason);
    } else if (result === 'rate_limited' && !takenForBlip) this.breaker.rest(COOL_DOWN_MS);
  }

  private async waitToRetry(retryAt: number): Promise<boolean> {
    const { lane, breaker, exchange } = this;
    if (breaker.obstacle ?? retryAt >= exchange.deadline) return false;
    if (!(await this.search.services.budget.allowRetry(this.place.candidate.retry.budget))) {
      return false;
    }
    await lane.sleep(retryAt - performance.now());
    return !lane.cancelled;
  }
}

function reasonOf({ result }: Failure): FallbackReason {
  return result === 'cancelled' || result === 'caller_error' ? 'api_error' : result;
}
