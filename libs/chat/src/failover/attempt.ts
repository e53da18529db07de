import type { Permit, Verdict } from '#circuit';
import type { Model, Timeouts } from '#config';
import {
  costInNanos,
  isOutput,
  NO_USAGE,
  type Answer,
  type AttemptRecord,
  type Exchange,
  type Usage,
} from '#core';
import { AnswerBuilder, type Frame } from '#protocol';
import {
  providerFault,
  timedOut,
  type CallListener,
  type Failure,
  type UpstreamCall,
} from '#providers';
import type { CallerStream } from '../http/caller-stream.js';
import { estimateUsage, isSlow } from './attempt-usage.js';
import type { Relay } from './relay.js';

/** After the finish reason only the usage and the end marker are left, and the answer can do without. */
const AFTER_FINISH_MS = 2000;
/** A provider may hang up on a connection that we have not read for this long. */
const LONG_PAUSE_MS = 1000;

const CANCELLED: Failure = {
  result: 'cancelled',
  cause: 'cancelled',
  retry: 'never',
  blame: false,
};
const FORBIDDEN_TOOL: Failure = {
  result: 'api_error',
  cause: 'called a tool that the route does not allow',
  retry: 'never',
  blame: false,
};

export interface AttemptSetup {
  readonly exchange: Exchange;
  readonly model: Model;
  readonly timeouts: Timeouts;
  readonly reasons: boolean;
  readonly permit: Permit;
  /** Set for a streamed call. */
  readonly output?: { readonly stream: CallerStream; readonly relay: Relay };
  readonly onQuotaLow: (waitMs: number) => void;
}

export type AttemptEnd = { readonly record: AttemptRecord } & (
  | { readonly answer: Answer; readonly failure?: undefined }
  /** `partial` is what a stream had said before it failed. */
  | { readonly failure: Failure; readonly partial: AnswerBuilder | undefined }
);

/** One call to one model, under its timeouts. However it ends, it ends once and settles its permit. */
export class Attempt implements CallListener {
  private readonly startedAt = performance.now();
  private readonly seen?: AnswerBuilder;
  private upstream?: UpstreamCall;
  private resolve?: (end: AttemptEnd) => void;
  private timer?: NodeJS.Timeout;
  private totalTimer?: NodeJS.Timeout;
  private firstOutputAt?: number;
  private pausedMs = 0;

  constructor(private readonly setup: AttemptSetup) {
    this.seen = setup.output && new AnswerBuilder();
  }

  run(send: (listener: CallListener) => UpstreamCall): Promise<AttemptEnd> {
    const { timeouts, output, exchange } = this.setup;
    return new Promise((resolve) => {
      this.resolve = resolve;
      if (output) this.allow(timeouts.firstTokenMs, 'no first token in time');
      else this.allow(timeouts.answerMs, 'no answer in time');
      if (timeouts.totalMs < exchange.route.totalMs) {
        this.totalTimer = setTimeout(
          () => this.onFailure(timedOut("over the model's total time")),
          timeouts.totalMs,
        );
      }
      exchange.bufferReaders++;
      this.upstream = send(this);
    });
  }

  cancel(): void {
    // The route's own deadline, passing in silence after most of it went to this call, is a timeout.
    const { route, abortReason } = this.setup.exchange;
    const silent =
      this.firstOutputAt === undefined && performance.now() - this.startedAt > route.totalMs / 2;
    const byRoute = abortReason?.code === 'timeout' && !this.setup.exchange.hurried;
    this.onFailure(silent && byRoute ? timedOut('no answer within the total time') : CANCELLED);
  }

  onQuotaLow(waitMs: number): void {
    this.setup.onQuotaLow(waitMs);
  }

  onAnswer(answer: Answer): void {
    const called = [
      ...answer.parts.map((part) => (part.type === 'tool_call' ? part.name : undefined)),
      ...answer.native.map(({ tool }) => tool),
    ];
    if (called.some((tool) => this.forbids(tool))) this.fail(FORBIDDEN_TOOL, answer.usage);
    else this.succeed(answer);
  }

  onFrames(frames: readonly Frame[]): void {
    const { seen } = this;
    const { output } = this.setup;
    if (!seen || !output) return;
    let hasOutput = false;
    for (const { events } of frames) {
      for (const event of events) {
        if (
          this.forbids(
            event.type === 'tool_call'
              ? event.name
              : event.type === 'native'
                ? event.tool
                : undefined,
          )
        ) {
          this.fail(FORBIDDEN_TOOL);
          return;
        }
        seen.add(event);
        hasOutput ||= isOutput(event) || event.type === 'finish';
      }
    }
    const failure = output.relay.take(frames, hasOutput);
    if (failure) this.fail(failure);
    else if (hasOutput) this.noteOutput(seen.finished);
    if (!failure && !seen.finished && output.stream.full) this.waitForCaller(output.stream);
  }

  onStreamEnd(): void {
    this.onFailure(providerFault('the stream ended with no finish reason'));
  }

  onFailure(failure: Failure): void {
    // Whatever happens to a stream after its finish reason, the answer is whole.
    if (this.seen?.finished) this.succeed(this.seen.build());
    else this.fail(failure);
  }

  private forbids(tool: string | undefined): boolean {
    if (tool === undefined) return false;
    const { route, request } = this.setup.exchange;
    // On the simple API calls go to the gateway's own loop, which answers an unknown one itself.
    return request.dialect !== 'simple' && route.tools?.has(tool) === false;
  }

  private noteOutput(finished: boolean): void {
    const { permit, model, reasons, timeouts } = this.setup;
    const first = this.firstOutputAt === undefined;
    this.firstOutputAt ??= performance.now();
    if (first && permit.isProbe) {
      permit.settle(
        !reasons && this.firstOutputAt - this.startedAt > model.breaker.slowCallMs
          ? 'slow'
          : 'good',
      );
    }
    if (finished) this.allow(Math.min(AFTER_FINISH_MS, timeouts.idleMs), 'no end marker');
    else if (first) this.allow(timeouts.idleMs, 'the stream stalled');
    else this.timer?.refresh();
  }

  /** Stops reading from the provider, so that a slow caller holds little memory and costs it no blame. */
  private waitForCaller(stream: CallerStream): void {
    if (this.firstOutputAt === undefined) return;
    const pausedAt = performance.now();
    clearTimeout(this.timer);
    this.upstream?.pause();
    stream.onceDrained(() => {
      if (!this.resolve) return;
      this.pausedMs += performance.now() - pausedAt;
      this.allow(this.setup.timeouts.idleMs, 'the stream stalled');
      this.upstream?.resume();
    });
  }

  private allow(waitMs: number, cause: string): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.onFailure(timedOut(cause)), waitMs);
  }

  private succeed(answer: Answer): void {
    const { exchange, model } = this.setup;
    const usage = answer.usage ?? estimateUsage(exchange.demand.prompt, answer.parts);
    const record = this.record('success', undefined, usage);
    const slow = isSlow(record.endedAt - this.startedAt - this.pausedMs, usage, model.breaker);
    this.end({ record, answer }, slow ? 'slow' : 'good');
  }

  private fail(failure: Failure, reported?: Usage): void {
    const record = this.record(
      failure.result,
      failure.cause,
      reported ?? this.usageOfFailure(failure),
    );
    const callerIsSlow = this.pausedMs > LONG_PAUSE_MS || this.setup.output?.stream.full === true;
    this.end(
      { record, failure, partial: this.seen },
      failure.blame && !callerIsSlow ? 'failed' : undefined,
    );
  }

  /** A provider bills for a call that it had begun, whoever ended it, and not for one that it refused. */
  private usageOfFailure({ result }: Failure): Usage {
    const abandoned =
      (result === 'cancelled' || result === 'timeout') && this.upstream?.sent === true;
    const parts = this.seen?.parts ?? [];
    if (!abandoned && parts.length === 0) return NO_USAGE;
    return estimateUsage(this.setup.exchange.demand.prompt, parts, this.seen?.usage);
  }

  private record(
    result: AttemptRecord['result'],
    cause: string | undefined,
    used: Usage,
  ): AttemptRecord {
    const { model, exchange } = this.setup;
    const usage = exchange.request.kind === 'count' ? NO_USAGE : used;
    const { startedAt, firstOutputAt } = this;
    const costNanos = costInNanos(usage, model.price);
    return {
      model,
      result,
      cause,
      startedAt,
      firstOutputAt,
      endedAt: performance.now(),
      usage,
      costNanos,
    };
  }

  private end(end: AttemptEnd, verdict: Verdict | undefined): void {
    const { resolve } = this;
    if (!resolve) return;
    this.resolve = undefined;
    clearTimeout(this.timer);
    clearTimeout(this.totalTimer);
    this.upstream?.cancel();
    if (!this.upstream?.holdsBody) this.setup.exchange.bufferReaders--;
    // Counting tokens is another service at the provider, and says nothing of the model.
    this.setup.permit.settle(this.setup.exchange.request.kind === 'count' ? undefined : verdict);
    resolve(end);
  }
}
