import type { CallVerdict, Permit } from '#circuit';
import type { Model } from '#config';
import type { Answer, AttemptRecord, Exchange, Hook, PriceOptions, Usage } from '#core';
import { eventsOf, type Frame, type ProviderCall } from '#protocol';
import {
  ownFault,
  providerFault,
  stopped,
  timedOut,
  type CallListener,
  type Failure,
  type RunningCall,
} from '#providers';
import { chargeFor, usageOfFailure, withUsage } from './attempt-usage.js';
import type { CallTimeouts } from './call-timeouts.js';
import { CallTimer } from './call-timer.js';
import type { Clock } from './clock.js';
import type { OutputStream } from './collaborators.js';
import { expectsOutput, wroteNothing } from './empty-answer.js';
import { objectionTo } from './objection.js';
import type { Relay } from './relay.js';
import { wasSlow } from './slow-calls.js';
import { StreamIntake, type Intake } from './stream-intake.js';
import type { PartialAnswer } from './task.js';

/** A provider may hang up on a connection that we have not read for this long. */
const LONG_PAUSE_MS = 1000;

const CANCELLED: Failure = {
  result: 'cancelled',
  cause: 'cancelled',
  retry: 'never',
  blame: false,
};

export interface AttemptSetup {
  readonly exchange: Exchange;
  readonly model: Model;
  readonly timeouts: CallTimeouts;
  readonly permit: Permit;
  readonly hooks: readonly Hook[];
  readonly clock: Clock;
  /** Set for a streamed call. */
  readonly output?: { readonly stream: OutputStream; readonly relay: Relay };
  readonly onQuotaLow: (waitMs: number) => void;
  /** The model has begun its answer, though the caller may have none of it yet. */
  readonly onSpeaking: () => void;
}

export type AttemptEnd = { readonly record: AttemptRecord } & (
  | { readonly answer: Answer; readonly failure?: undefined }
  /** `partial` is set if the caller has seen output. */
  | { readonly failure: Failure; readonly partial: PartialAnswer | undefined }
);

/** One call to one model, under its timeouts. However it ends, it ends once and settles its permit. */
export class Attempt implements CallListener {
  private readonly startedAt: number;
  private readonly intake?: StreamIntake;
  private readonly timer: CallTimer;
  /** Another model is asked if this one writes nothing. */
  private readonly mustWrite: boolean;
  private upstream?: RunningCall;
  private resolve?: (end: AttemptEnd) => void;
  private firstOutputAt?: number;
  private pausedMs = 0;
  private heldBytes = 0;
  private isLent = false;
  private asked?: PriceOptions;

  constructor(private readonly setup: AttemptSetup) {
    const { clock, exchange, timeouts, output } = setup;
    this.startedAt = clock.now();
    this.mustWrite = timeouts.othersRemain && expectsOutput(exchange);
    this.intake =
      output && new StreamIntake(exchange, clock, (overdue) => this.passOverdue(overdue));
    this.timer = new CallTimer(clock, timeouts, exchange, (failure) => this.onFailure(failure));
  }

  run({ body, priceOptions }: ProviderCall, send: () => RunningCall): Promise<AttemptEnd> {
    const { exchange } = this.setup;
    this.asked = priceOptions;
    return new Promise((resolve) => {
      this.resolve = resolve;
      this.timer.start();
      this.isLent = Array.isArray(body);
      if (Array.isArray(body)) exchange.bytes.lend(body);
      try {
        this.upstream = send();
      } catch (thrown) {
        this.fail(ownFault('the call could not be sent', thrown));
      }
    });
  }

  /** `outrun`: a hedge has answered first. */
  cancel(outrun: boolean): void {
    const { route, abortReason, hasShorterDeadline } = this.setup.exchange;
    const silentMs = this.firstOutputAt === undefined ? this.setup.clock.now() - this.startedAt : 0;
    // The route's own deadline, passing in silence after most of it went to this call, is a timeout.
    if (abortReason?.code === 'timeout' && !hasShorterDeadline && silentMs > route.totalMs / 2) {
      this.onFailure(timedOut('no answer within the total time'));
      return;
    }
    // A retry that began just before the hedge answered has had too little time to be judged.
    if (outrun && silentMs > (route.hedgeAfterMs ?? Infinity) / 2) this.settle('outrun');
    this.onFailure(CANCELLED);
  }

  onQuotaLow(waitMs: number): void {
    this.setup.onQuotaLow(waitMs);
  }

  onLife(): void {
    this.timer.noteLife();
  }

  onBytes(count: number): void {
    this.hold(count * this.setup.exchange.request.operation.answerCopies);
  }

  onAnswer(answer: Answer): void {
    const objection = this.setup.hooks.length > 0 && objectionTo(eventsOf(answer), this.setup);
    if (objection) this.fail(objection, answer.usage);
    else this.succeed(answer);
  }

  onFrames(frames: readonly Frame[]): void {
    const { intake } = this;
    const { output, hooks } = this.setup;
    if (!intake || !output) return;
    const objection =
      hooks.length > 0 &&
      objectionTo(
        frames.flatMap(({ events }) => events),
        this.setup,
      );
    if (objection) {
      this.fail(objection);
      return;
    }
    const taken = intake.take(frames);
    // All that a stream has said is kept, for its session and for resuming.
    if (!this.hold(taken.bytes) || !this.pass(taken)) return;
    if (taken.hasOutput) this.noteOutput(intake);
    if (!intake.passed.finished && output.stream.full) this.waitForCaller(output.stream);
  }

  onStreamEnd(): void {
    this.onFailure(providerFault('the stream ended with no finish reason'));
  }

  onFailure(failure: Failure): void {
    // Whatever the provider does after its finish reason, the answer is whole.
    const answer = this.intake?.passed;
    if (answer?.finished && !failure.own) this.succeed(answer.build());
    else this.fail(failure);
  }

  /** Whether a stream with no output has failed is known only from its usage, which may come last. */
  private get awaitsUsage(): boolean {
    return this.mustWrite && this.intake?.stage === undefined;
  }

  /** False if the call has been ended. */
  private pass({ ready, isReadyOutput }: Intake): boolean {
    const isOutput = isReadyOutput && !this.awaitsUsage;
    const failure = this.setup.output?.relay.take(ready, isOutput);
    if (failure) this.fail(failure);
    return !failure;
  }

  /** A timer calls this, and a throw from there would end the process. */
  private passOverdue(overdue: Intake): void {
    try {
      this.pass(overdue);
    } catch (thrown) {
      this.fail(ownFault('an answer could not be relayed', thrown));
    }
  }

  /** False if the call has been ended for want of room. */
  private hold(bytes: number): boolean {
    const noRoom = this.setup.exchange.bufferShare.take(bytes);
    if (noRoom) this.fail(stopped("no room in the caller's share of memory", noRoom));
    else this.heldBytes += bytes;
    return !noRoom;
  }

  private noteOutput({ passed, stage = 'text' }: StreamIntake): void {
    const { permit, model, timeouts, onSpeaking } = this.setup;
    const first = this.firstOutputAt === undefined;
    this.firstOutputAt ??= this.setup.clock.now();
    if (first) onSpeaking();
    if (first && permit.isProbe) {
      const isLate = this.firstOutputAt - this.startedAt > model.breaker.slowCallMs;
      permit.settle(isLate && !timeouts.thinks ? 'slow' : 'good');
    }
    if (passed.finished) {
      this.timer.noteFinish();
    } else {
      permit.noteOutput();
      this.timer.noteOutput(stage);
    }
  }

  /** Stops reading from the provider, so that a slow caller holds little memory and costs it no blame. */
  private waitForCaller(stream: OutputStream): void {
    if (this.firstOutputAt === undefined) return;
    const pausedAt = this.setup.clock.now();
    this.timer.pause();
    this.upstream?.pause();
    stream.onceDrained(() => {
      if (!this.resolve) return;
      this.pausedMs += this.setup.clock.now() - pausedAt;
      this.timer.resume();
      this.upstream?.resume();
    });
  }

  private succeed(answer: Answer): void {
    const { exchange, model, output } = this.setup;
    if (this.mustWrite && wroteNothing(answer)) {
      this.fail(providerFault('an empty answer', 'if_last'), answer.usage);
      return;
    }
    if (this.awaitsUsage && this.resolve) output?.relay.take([], true);
    const metered = withUsage(answer, exchange, model);
    const record = this.record(metered.usage);
    const slow = wasSlow(record, answer, exchange.request, this.pausedMs);
    this.end({ record, answer: metered }, slow ? 'slow' : 'good');
  }

  private fail(failure: Failure, reported?: Usage): void {
    if (!this.resolve) return;
    const record = this.record(
      reported ?? usageOfFailure(failure, this.setup, this.upstream?.sent, this.intake),
      failure,
    );
    this.setup.exchange.bufferShare.release(this.heldBytes);
    this.heldBytes = 0;
    const callerIsSlow = this.pausedMs > LONG_PAUSE_MS || this.setup.output?.stream.full === true;
    this.end(
      { record, failure, partial: this.setup.output?.relay.outputSent ? this.intake : undefined },
      failure.blame && !callerIsSlow && !this.upstream?.isAuthorizing ? 'failed' : undefined,
    );
  }

  private record(used: Usage, failure?: Failure): AttemptRecord {
    const { model, exchange, clock } = this.setup;
    const { usage, costNanos } = chargeFor(used, this.asked, model, exchange);
    return {
      model,
      result: failure?.result ?? 'success',
      cause: failure?.cause,
      reply: this.upstream?.reply,
      errorText: failure?.errorText,
      startedAt: this.startedAt,
      firstOutputAt: this.firstOutputAt,
      endedAt: clock.now(),
      usage,
      costNanos,
    };
  }

  private end(end: AttemptEnd, verdict: CallVerdict | undefined): void {
    const { resolve } = this;
    if (!resolve) return;
    this.resolve = undefined;
    this.timer.stop();
    this.intake?.stop();
    this.upstream?.cancel();
    if (this.isLent && !this.upstream?.holdsBody) this.setup.exchange.bytes.endLoan();
    this.settle(verdict);
    resolve(end);
  }

  private settle(verdict: CallVerdict | undefined): void {
    this.setup.permit.settle(
      this.setup.exchange.request.operation.judgesModel ? verdict : undefined,
    );
  }
}
