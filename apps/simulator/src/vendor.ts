import type { IncomingHttpHeaders } from 'node:http';
import type { Answer } from './answer.js';
import type { Behaviour, FailureKind } from './behaviour.js';
import type { Frames } from './frames.js';
import type { Prompt } from './prompt.js';
import type { Provider } from './provider.js';

export interface Failure {
  readonly status: number;
  readonly message: string;
  readonly type?: string;
  readonly code?: string;
  readonly param?: string;
  /** Anthropic's finer code. */
  readonly detail?: string;
}

export interface ProviderRequest {
  readonly body: unknown;
  readonly headers: IncomingHttpHeaders;
  readonly behaviour: Behaviour;
  readonly provider: Provider;
}

/** A request that has been read, and the ways to answer it. */
export interface ParsedRequest {
  readonly prompt: Prompt;
  /** Throws a `Refusal` if the request breaks one of the provider's rules. */
  readonly check?: () => void;
  readonly whole: (answer: Answer) => object;
  /** Set when the request asks for a stream. */
  readonly stream?: (answer: Answer) => Frames;
  /** A failure that this request's stream reports inside its 200. */
  readonly reportsInStream?: FailureKind;
  /** Tokens of prompt that fit, where the request or the provider's default says so. */
  readonly contextWindow?: number;
  /** A prompt that does not fit is cut instead of refused. */
  readonly truncates?: boolean;
}

/** Throws a `Refusal` if the body has the wrong shape. */
export type Endpoint = (request: ProviderRequest) => ParsedRequest;

/** All that sets one type of provider apart. */
export interface Vendor {
  /** The end of the base URL that the vendor's SDK expects. */
  readonly basePath: string;
  readonly endpoints: ReadonlyMap<string, Endpoint>;
  readonly failures: Readonly<Record<FailureKind, Failure>>;
  /** Set where filtered content is an error instead of a finish reason. */
  readonly filtered?: Failure;
  readonly errorBody: (failure: Failure) => object;
  readonly rateLimitHeaders?: () => Record<string, string>;
  readonly retryHeaders?: (retryAfterMs: number) => Record<string, string>;
}
