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
  /** Anthropic's finer code, or Google's reason. */
  readonly detail?: string;
  readonly retryAfterMs?: number;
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
  /** Set where the whole answer is plain text. */
  readonly text?: (answer: Answer) => string;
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

/** For a vendor whose paths hold the model's name, which is each pattern's one group. */
export function byModelInPath(
  patterns: readonly (readonly [RegExp, (model: string) => Endpoint])[],
): Vendor['endpoints'] {
  return {
    get(path) {
      const [pattern, endpointOf] = patterns.find(([one]) => one.test(path)) ?? [];
      const model = pattern?.exec(path)?.[1];
      return model === undefined ? undefined : endpointOf?.(decodeURIComponent(model));
    },
  };
}

/** All that sets one type of provider apart. */
export interface Vendor {
  /** The end of the base URL that the vendor's SDK expects. */
  readonly basePath: string;
  readonly endpoints: { get(path: string): Endpoint | undefined };
  readonly failures: Readonly<Record<FailureKind, Failure>>;
  /** Set where filtered content is an error instead of a finish reason. */
  readonly filtered?: Failure;
  readonly errorBody: (failure: Failure) => object;
  readonly errorHeaders?: (failure: Failure) => Record<string, string>;
  readonly rateLimitHeaders?: () => Record<string, string>;
  /** The wait after a failure is in its body, and in no header. */
  readonly advisesInBody?: boolean;
  readonly retryHeaders?: (retryAfterMs: number) => Record<string, string>;
}
