// The two ends of one call to a provider.
import type { Answer, ReplyHead } from '#core';
import type { Frame } from '#protocol';
import type { Failure } from './failure.js';

/**
 * Gets exactly one of `onAnswer`, `onStreamEnd` and `onFailure`, unless it cancels. If it throws, it
 * gets `onFailure`.
 */
export interface CallListener {
  /** The provider took the call, but one of its quotas is all but spent for this long. */
  onQuotaLow(waitMs: number): void;
  /** Some of the reply has come, if only its headers or a ping. That tells a model that thinks from one that hangs. */
  onLife(): void;
  /** This much more of an unstreamed answer has come. */
  onBytes(count: number): void;
  /** The frames of one network read. */
  onFrames(frames: readonly Frame[]): void;
  onStreamEnd(): void;
  onAnswer(answer: Answer): void;
  onFailure(failure: Failure): void;
}

export interface RunningCall {
  /** Closes the connection, so that the provider stops working too. */
  cancel(): void;
  pause(): void;
  resume(): void;
  /** It is waiting for its authorization, so the provider has had no part in it yet. */
  readonly isAuthorizing: boolean;
  /** Unset until the provider has begun to answer. */
  readonly reply?: ReplyHead;
  /** There is a connection, so the provider may have begun work that it will bill. */
  readonly sent: boolean;
  /** The caller's bytes must then not be freed, even though the call has ended. */
  readonly holdsBody: boolean;
}

/** For a listener that handles a few of the events itself. */
export function forwardingTo(listener: CallListener): CallListener {
  return {
    onQuotaLow: (waitMs) => listener.onQuotaLow(waitMs),
    onLife: () => listener.onLife(),
    onBytes: (count) => listener.onBytes(count),
    onFrames: (frames) => listener.onFrames(frames),
    onStreamEnd: () => listener.onStreamEnd(),
    onAnswer: (answer) => listener.onAnswer(answer),
    onFailure: (failure) => listener.onFailure(failure),
  };
}
