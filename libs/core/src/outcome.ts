import type { Model } from '#config';
import type { Answer } from './answer.js';
import type { Usage } from './usage.js';

export type FallbackReason =
  'circuit_open' | 'rate_limited' | 'timeout' | 'api_error' | 'context_length' | 'unsupported';

/** A model that the request moved on from. */
export interface Fallback {
  readonly model: Model;
  readonly reason: FallbackReason;
  /** For `unsupported`: what it lacks, in words for the caller. */
  readonly feature?: string;
  /** When it may serve again, where that is known. */
  readonly retryAfterMs?: number;
}

export type AttemptResult =
  'success' | 'caller_error' | 'cancelled' | Exclude<FallbackReason, 'circuit_open'>;

/** How a provider's reply began. */
export interface ReplyHead {
  readonly status: number;
  /** The provider's own id for the call. */
  readonly requestId?: string;
}

/** A provider's own words for a failure. They hold no secret, but may quote the body that it was sent. */
export interface ErrorText {
  readonly text: string;
  /** Readable only until the request's bytes are released. */
  readonly sentBody: Buffer | readonly Buffer[] | string;
}

/** One finished call to a provider. Times are on the `performance.now()` clock. */
export interface AttemptRecord {
  readonly model: Model;
  readonly result: AttemptResult;
  /** What went wrong, in the gateway's own fixed words, so that it is safe to log. */
  readonly cause?: string;
  readonly reply?: ReplyHead;
  readonly errorText?: ErrorText;
  readonly startedAt: number;
  readonly firstOutputAt?: number;
  readonly endedAt: number;
  /** What the call is charged: as reported, or else the input plus the output seen. */
  readonly usage: Usage;
  readonly costNanos: number;
}

/** An answer, and where it came from. */
export interface Outcome {
  readonly answer: Answer;
  /** Unset for the static answer. */
  readonly model?: Model;
  readonly source: 'model' | 'cache' | 'stale' | 'static';
  /** What the model does not take, and was left out. */
  readonly dropped?: readonly string[];
  /** The token cap that was sent, if a limit lowered it. */
  readonly loweredCap?: number;
  /** The answer was joined from two streams. */
  readonly resumed?: boolean;
}

/** Where an answer comes from, which a stream knows before it has the answer. */
export type Origin = Pick<Outcome, 'model' | 'source' | 'dropped' | 'loweredCap'>;

export interface LimitStatus {
  readonly limit: number;
  readonly remaining: number;
  /** Until the bucket is full again. */
  readonly resetMs: number;
}

/** The tightest of the caller's own rate limits. */
export interface Allowance {
  readonly requests?: LimitStatus;
  readonly tokens?: LimitStatus;
}

export interface Refusal {
  readonly scope: 'user' | 'key' | 'tenant' | 'global' | 'model';
  readonly limit: 'requests' | 'tokens' | 'concurrency' | 'spend';
}
