import type { IncomingHttpHeaders } from 'node:http';
import type { Route } from '#config';
import type { AnswerEvent } from './answer.js';
import type { Caller } from './caller.js';
import type { GatewayError } from './errors.js';
import type { Exchange } from './exchange.js';
import type { ModelRequest } from './operation.js';

export interface IncomingRequest {
  readonly request: ModelRequest;
  readonly route: Route;
  readonly caller: Caller;
  /** Each text that a rewrite would be given, once. For a hook that needs time to decide. */
  readonly texts: () => string[];
}

/** Gives the replacement for one text of a request. */
export type TextRewrite = (text: string) => string;

export interface FinishedRequest {
  readonly exchange: Exchange;
  readonly api: string;
  /** A stream that failed midway has a 200 and an error. */
  readonly status: number;
  readonly error: GatewayError | undefined;
  readonly headers: IncomingHttpHeaders;
}

/** Acts on requests at up to three points, whatever their API. */
export interface Hook {
  /** Asked once for each route of a config. Unset: it applies to all. */
  appliesTo?(route: Route): boolean;
  /**
   * Comes before memory, limits, the cache and every call. It refuses by throwing a `GatewayError`.
   * A rewrite is made in the caller's own body, so it reaches every provider, on pass-through too.
   */
  onRequest?(incoming: IncomingRequest): TextRewrite | undefined | Promise<TextRewrite | undefined>;
  /**
   * Sees each read of a stream, or a whole answer, before the caller does. If it gives a cause, in
   * fixed words that are safe to log, none of that is sent and the request moves to the next model.
   */
  onOutput?(events: readonly AnswerEvent[], exchange: Exchange): string | undefined;
  /** Comes after the reply, and is the last that can read the prompt. */
  onFinish?(finished: FinishedRequest): void;
}
