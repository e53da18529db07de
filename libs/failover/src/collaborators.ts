// What the loop works with. None of it is HTTP.
import type { Breakers } from '#circuit';
import type { Log, Notices, Origin } from '#core';
import type { StreamWriter } from '#protocol';
import type { Providers } from '#providers';
import type { ModelQuotas, RetryBudget } from '#ratelimit';
import type { Clock } from './clock.js';

export interface Collaborators {
  readonly providers: Pick<Providers, 'prepare' | 'passesThrough' | 'send' | 'noteRefusedSettings'>;
  readonly breakers: Pick<Breakers, 'of'>;
  readonly quotas: Pick<ModelQuotas, 'acquire'>;
  readonly retryBudget: Pick<RetryBudget, 'noteCall' | 'allowRetry'>;
  readonly log: Log;
  readonly notices: Pick<Notices, 'send'>;
  readonly clock: Clock;
}

/** A streamed reply to the caller. */
export interface OutputStream {
  readonly writer: StreamWriter;
  /** Goes into the reply's headers, if they have not left yet. */
  origin?: Origin;
  /** The caller has yet to read what was sent. */
  readonly full: boolean;
  send(text: string): void;
  /** Keeps the text for the reply's end. */
  holdBack(text: string): void;
  onceDrained(listener: () => void): void;
}
