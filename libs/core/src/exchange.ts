import type { Config, Model, Route } from '#config';
import type { RequestBytes } from './body/request-bytes.js';
import type { Caller } from './caller.js';
import type { GatewayError } from './errors.js';
import type { Labels } from './labels.js';
import type { Demand, ModelRequest, Plan } from './operation.js';
import type { Outcome } from './outcome.js';
import {
  CacheRecord,
  ConversationRecord,
  FailoverRecord,
  LimitsRecord,
  RoutingRecord,
  type RecalledState,
} from './step-records.js';
import { addSizes } from './token-estimate.js';

/** One request's part of `server.maxBuffered`, held until its reply has been read. */
export interface BufferShare {
  /** Gives the refusal, and takes nothing, if its caller has no room for that much more. */
  take(bytes: number): GatewayError | undefined;
  takeOrThrow(bytes: number): void;
  release(bytes: number): void;
}

export interface ExchangeInput {
  readonly id: string;
  readonly config: Config;
  readonly caller: Caller;
  readonly route: Route;
  readonly request: ModelRequest;
  readonly bytes: RequestBytes;
  readonly bufferShare: BufferShare;
  readonly plan: Plan;
  /** The model that the caller asked to try first. */
  readonly preferred?: Model;
  readonly sessionId?: string;
  readonly labels?: Labels;
  readonly startedAt: number;
  readonly totalMs: number;
}

/** One request, from the guard that admits it to the last byte of its reply. */
export class Exchange {
  readonly id: string;
  readonly config: Config;
  readonly caller: Caller;
  readonly route: Route;
  readonly request: ModelRequest;
  readonly bytes: RequestBytes;
  readonly bufferShare: BufferShare;
  /** It widens once the state that the request refers to has been recalled. */
  plan: Plan;
  readonly preferred?: Model;
  readonly sessionId?: string;
  readonly labels: Labels;
  /** On the `performance.now()` clock, like `deadline`. */
  readonly startedAt: number;
  readonly deadline: number;
  /** The caller set a deadline shorter than the route's. */
  readonly hasShorterDeadline: boolean;

  recalled?: RecalledState;
  readonly conversation: ConversationRecord;
  readonly limits = new LimitsRecord();
  readonly cache = new CacheRecord();
  readonly routing: RoutingRecord;
  readonly failover = new FailoverRecord();
  /** Set once an answer is whole. */
  outcome?: Outcome;

  /** Why the exchange was cut short: the caller left, or its time ran out. */
  abortReason?: GatewayError;
  finished = false;
  private controller?: AbortController;
  private readonly abortListeners: ((reason: GatewayError) => void)[] = [];
  private readonly finalizers: (() => void)[] = [];

  constructor(input: ExchangeInput) {
    this.id = input.id;
    this.config = input.config;
    this.caller = input.caller;
    this.route = input.route;
    this.request = input.request;
    this.bytes = input.bytes;
    this.bufferShare = input.bufferShare;
    this.plan = input.plan;
    this.preferred = input.preferred;
    this.sessionId = input.sessionId;
    this.labels = input.labels ?? {};
    this.startedAt = input.startedAt;
    this.deadline = input.startedAt + input.totalMs;
    this.hasShorterDeadline = input.totalMs < input.route.totalMs;
    this.conversation = new ConversationRecord(input.request.operation.demandOf(input.request));
    this.routing = new RoutingRecord(input.plan);
  }

  /** With what the conversation adds to the request. */
  get demand(): Demand {
    const { demand } = this.conversation;
    return this.recalled
      ? { ...demand, prompt: addSizes(demand.prompt, this.recalled.size) }
      : demand;
  }

  /** Aborts with `abortReason`. Made on first use, since most requests never wait on it. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.abortReason) this.controller.abort(this.abortReason);
    return this.controller.signal;
  }

  /** Only signals: each part of the chain then unwinds and settles what it holds. */
  abort(reason: GatewayError): void {
    if (this.abortReason) return;
    this.abortReason = reason;
    this.controller?.abort(reason);
    for (const listener of this.abortListeners) listener(reason);
  }

  /** The listener lasts as long as the exchange. A wait that may end sooner uses `signal`. */
  onAbort(listener: (reason: GatewayError) => void): void {
    this.abortListeners.push(listener);
  }

  throwIfAborted(): void {
    if (this.abortReason) throw this.abortReason;
  }

  onFinish(finalizer: () => void): void {
    this.finalizers.push(finalizer);
  }

  /** Runs each finalizer once, however often it is called. */
  finish(): void {
    if (this.finished) return;
    this.finished = true;
    for (const finalizer of this.finalizers) finalizer();
  }
}
