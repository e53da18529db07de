// What each step of the chain has found out about a request. Only that step writes to its record.
import type { Model, Provider } from '#config';
import { addUsage, NO_USAGE, type Usage } from './usage.js';
import type { GatewayError } from './errors.js';
import type { Demand, Plan } from './operation.js';
import type { Allowance, AttemptRecord, Fallback, FallbackReason, Refusal } from './outcome.js';
import type { Affordable, Additions, ChatRequest } from './request.js';
import type { PromptSize } from './token-estimate.js';

const NO_ADDITIONS: Additions = {};
const noAdditions = () => NO_ADDITIONS;

/** The stored answers that a request refers to, as the gateway has them. */
export interface RecalledState {
  /** What they add to the prompt. */
  readonly size: PromptSize;
  /** The provider that holds all of them, if one does. */
  readonly issuer?: Provider;
  /** The request with them written out, and without what `provider` cannot read. */
  inlinedFor(provider: Provider): ChatRequest;
}

export class ConversationRecord {
  /** Without a model: everything, before any of it is trimmed to fit one. */
  additionsFor: (model?: Model) => Additions = noAdditions;
  /** Counts up while the gateway runs tools; each round passes the inner interceptors again. */
  round = 0;
  memoryLost = false;

  constructor(public demand: Demand) {}
}

/** The money and tokens that an admission has set aside. */
export interface Reservation {
  /** Unset where all that a call to `model` can use is paid for. */
  affordable(model: Model): Affordable | undefined;
  /** Sets aside again what failed calls have used up. Gives the refusal if a budget has too little left. */
  replenish(): Promise<GatewayError | undefined>;
}

export class LimitsRecord {
  allowance?: Allowance;
  refusal?: Refusal;
  reservation?: Reservation;
}

export class CacheRecord {
  result?: 'hit' | 'miss' | 'stale';
}

/** The circuit step sets the order. Whoever then skips or leaves a model reports it here. */
export class RoutingRecord {
  /** The model that would answer if all were well. */
  firstChoice?: Model;
  private left: Fallback[] = [];

  /** `order` is the plan as it stands, given each model's health. */
  constructor(public order: Plan) {}

  get fallbacks(): readonly Fallback[] {
    return this.left;
  }

  noteFallback(fallback: Fallback): void {
    const index = this.left.findIndex(({ model }) => model === fallback.model);
    const earlier = this.left[index];
    // The first reason stands: a breaker that opened meanwhile is only its consequence.
    if (earlier) this.left[index] = { ...fallback, reason: earlier.reason };
    else this.left.push(fallback);
  }

  /** For a request that is given another's answer. */
  copyFrom({ firstChoice, left }: RoutingRecord): void {
    this.firstChoice = firstChoice;
    this.left = [...left];
  }

  /** Why the answer is not the first choice's, if it is not. */
  fallbackReason(answering: Model | undefined): FallbackReason | undefined {
    if (answering === this.firstChoice) return undefined;
    return this.left.find(({ model }) => model === this.firstChoice)?.reason;
  }
}

export class FailoverRecord {
  /** The calls that have ended. */
  readonly attempts: AttemptRecord[] = [];
  readonly modelRefusals: Refusal[] = [];
  /** Calls to providers so far, those still running included. */
  calls = 0;
  /** The feature that keeps the request from every model but one, in fixed words. */
  noFallback?: string;
  /** Output has reached the caller, so no other answer can take its place. */
  outputSent = false;

  /** What the calls that have ended add up to. */
  get charged(): { usage: Usage; costNanos: number } {
    const total = { usage: NO_USAGE, costNanos: 0 };
    for (const { usage, costNanos } of this.attempts) {
      total.usage = addUsage(total.usage, usage);
      total.costNanos += costNanos;
    }
    return total;
  }
}
