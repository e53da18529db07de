import type { Model } from '#config';
import { GatewayError, internalError, type Affordable, type FallbackReason } from '#core';
import type { ProviderCall } from '#protocol';
import type { Failure } from '#providers';
import type { CallGate, Grants } from './call-gate.js';
import type { CallMaker } from './call-maker.js';
import type { Clock } from './clock.js';
import type { ModelQueue, QueueEntry } from './model-queue.js';
import type { Lane } from './race.js';
import { retryDelayMs, whenToRetry } from './retry.js';
import type { Interrupted, TaskResult } from './task.js';

/** Calls one model until it answers, or until the request should move on. */
export class RetryLoop {
  private readonly model: Model;

  constructor(
    private readonly clock: Clock,
    private readonly entry: QueueEntry,
    private readonly queue: ModelQueue,
    private readonly lane: Lane,
    private readonly gate: CallGate,
    private readonly maker: CallMaker,
  ) {
    this.model = entry.candidate.model;
  }

  /** Undefined moves on to the next model. */
  async run(): Promise<TaskResult | undefined> {
    const { model, entry, lane, gate, maker } = this;
    if (!gate.promptFits(!lane.othersRemain)) return undefined;
    for (;;) {
      if (entry.retryAt !== undefined && !(await this.waitToRetry(entry.retryAt))) return undefined;
      if (gate.followsCalls && !(await gate.replenish())) return undefined;
      let call = this.prepare();
      const grants = call && this.unlessCancelled(await gate.acquire(!lane.othersRemain));
      if (!call || !grants) return undefined;
      // The model's own budget is known only now, and may call for a lower cap.
      const affordable = grants.quota?.affordable;
      if (affordable !== undefined) call = this.prepare(affordable) ?? call;

      // Read before the call, whose own failure would tip a window that has only just begun to fill.
      const { badShare } = gate;
      gate.noteCall();
      const end = await maker.make(call, grants, lane, (waitMs) => gate.noteQuotaLow(waitMs));
      const { usage } = end.record;
      if (!end.failure) {
        const { dropped, loweredCap } = call;
        return lane.win() ? { model, usage, answer: end.answer, dropped, loweredCap } : undefined;
      }
      if (end.partial) return this.interrupt(end.failure, { model, usage, partial: end.partial });
      if (lane.cancelled || !this.staysAfter(end.failure, grants, badShare)) return undefined;
    }
  }

  private prepare(affordableByModel?: Affordable): ProviderCall | undefined {
    const call = this.maker.prepare(affordableByModel);
    const { model, queue } = this;
    if (call instanceof GatewayError) {
      queue.passOver({ model, reason: 'api_error' }, call);
    } else if ('unsupported' in call) {
      const feature = call.unsupported;
      const refusal = new GatewayError(
        'unsupported',
        `No model of this route supports ${feature}.`,
      );
      queue.passOver({ model, reason: 'unsupported', feature }, refusal);
    } else return call;
    return undefined;
  }

  private unlessCancelled(grants: Grants | undefined): Grants | undefined {
    if (!this.lane.cancelled) return grants;
    grants?.permit.settle();
    grants?.quota?.settle(undefined);
    return undefined;
  }

  /** Undefined where the stream must not be resumed. */
  private interrupt(failure: Failure, interrupted: Interrupted): Interrupted | undefined {
    const { queue } = this;
    // A content filter may stop an answer midway, and that is not for another model to carry on.
    if (endsRequest(failure)) {
      queue.stop(failure.refusal);
      return undefined;
    }
    // After a fault of our own, nobody knows how much of the text the caller has.
    if (failure.own) {
      queue.stop(internalError());
      return undefined;
    }
    if (!this.lane.cancelled) queue.passOver({ model: this.model, reason: reasonOf(failure) });
    return interrupted;
  }

  /** Acts on a failure, and tells whether to call this model again. */
  private staysAfter(failure: Failure, { permit }: Grants, badShare: number | undefined): boolean {
    const { model, queue, entry, clock } = this;
    const { refusal, refusedSetting, retryAfterMs, spentKey } = failure;
    const hasAnotherKey = spentKey !== undefined && this.maker.noteSpentKey(spentKey);
    if (hasAnotherKey || (refusedSetting && this.maker.leaveOut(refusedSetting))) {
      entry.retryAt = undefined;
      return true;
    }
    if (endsRequest(failure)) {
      queue.stop(failure.refusal);
      return false;
    }
    queue.passOver({ model, reason: reasonOf(failure), retryAfterMs }, refusal);
    if (refusal && failure.result === 'api_error') queue.noteRefusal(refusal);
    if (refusal && failure.result === 'context_length') queue.dropNoLargerThan(model, refusal);

    const { calls, candidate } = entry;
    const situation = { calls, othersRemain: this.lane.othersRemain, badShare };
    const when =
      permit.isProbe && failure.blame ? 'never' : whenToRetry(failure, candidate.retry, situation);
    this.gate.noteFailure(failure, when === 'now' && calls === 1);
    entry.retryAt = clock.now() + retryDelayMs(failure, candidate.retry, calls, clock.random());
    if (when === 'later') queue.defer(entry);
    return when === 'now';
  }

  private async waitToRetry(retryAt: number): Promise<boolean> {
    const { lane } = this;
    if (!(await this.gate.mayRetry(retryAt, !lane.othersRemain))) return false;
    await lane.sleep(retryAt - this.clock.now());
    return !lane.cancelled;
  }
}

function endsRequest(failure: Failure): failure is Failure & { refusal: GatewayError } {
  const { refusal, result } = failure;
  return refusal !== undefined && (result === 'caller_error' || result === 'cancelled');
}

function reasonOf({ result }: Failure): FallbackReason {
  return result === 'cancelled' || result === 'caller_error' ? 'api_error' : result;
}
