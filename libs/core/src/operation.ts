import type { Catalogued, Price } from '#catalog';
import type { Candidate, Model, Route } from '#config';
import type { Answer } from './answer.js';
import type { JsonBody } from './body/json-body.js';
import type { RequestBytes } from './body/request-bytes.js';
import type { Dialect } from './message.js';
import type { PromptSize } from './token-estimate.js';
import type { ExtraWork, PriceOptions, Usage } from './usage.js';

/** These have no neutral form, so they go only to a provider with the caller's own API. */
export type PassThroughName =
  'completions' | 'image_edits' | 'images' | 'moderation' | 'rerank' | 'speech' | 'transcription';

export type OperationName = 'chat' | 'compaction' | 'count_tokens' | 'embeddings' | PassThroughName;

/** The models that a request may go to, in the order to try them. */
export type Plan = readonly Candidate[];

/** The most that one call of the request asks for, whichever model takes it. */
export interface Demand {
  readonly prompt: PromptSize;
  /** The cap on output over all choices: 0 where there is no output, unset where there is no cap. */
  readonly outputTokens?: number;
  /** How many answers it asks for. */
  readonly choices: number;
}

/** What every request has, whatever its operation. */
export interface ModelRequest {
  readonly operation: Operation;
  readonly dialect: Dialect;
  /** The name in the body's `model`. */
  readonly route: string;
  /** The caller's own body, for a provider that speaks the same dialect. */
  readonly body?: JsonBody;
  /** The caller's headers that belong with that body, such as `anthropic-beta`. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly stream: boolean;
  readonly size: PromptSize;
  /** What its body asks for as a whole. Only a provider of its own dialect is asked for them. */
  readonly priceOptions?: PriceOptions;
  readonly extraWork?: readonly ExtraWork[];
  /** What it is taken to use beside its text, until its provider reports. */
  readonly media?: Usage;
}

/** One kind of request. Limits, the cache and the failover loop ask it, and never test for a kind. */
export interface Operation<Request extends ModelRequest = ModelRequest> {
  readonly name: OperationName;
  /** For the error of a route that cannot serve it, as in "supports token counts". */
  readonly title: string;
  /** Its requests are `ChatRequest`s that continue a conversation, with memory, tools and resuming. */
  readonly converses: boolean;
  /** The gateway runs the route's tools, so the caller never sees a call of one. */
  readonly runsTools?: boolean;
  /** The static answer of a route that names none. */
  readonly staticAnswer?: string;
  /** Its calls use tokens and money, and count against a model's own limits. */
  readonly isBilled: boolean;
  /** How its calls end tells of the model's health. */
  readonly judgesModel: boolean;
  /** A healthy model may take minutes over it, and say nothing meanwhile. */
  readonly isLengthy?: boolean;
  /** How many times over an unstreamed answer is in memory on its way to the caller. */
  readonly answerCopies: number;

  /** Throws `invalid_request`. */
  parseBody(source: RequestBytes): JsonBody;
  demandOf(request: Request): Demand;
  /** The names of the tools that the request offers. */
  toolsOf(request: Request): readonly string[];
  /** The route's models whose answer would mean the same. Throws if the request names none of them. */
  planFor(request: Request, route: Route, preferred: Model | undefined): Plan;
  /** In nano-dollars. */
  costOf(usage: Usage, price: Price | undefined, model: Catalogued): number;
  isCacheable(request: Request): boolean;
  /** An answer that will do when no model gives one. */
  estimate?(request: Request): Answer;
}
