import type { CacheTtl, Price, ServiceTier } from '#catalog';

/** What a request can ask for that changes the price of its tokens. */
export interface PriceOptions {
  readonly serviceTier?: ServiceTier;
  /** The call is kept within one country. */
  readonly isRegional?: boolean;
  /** How long cache writes live, where that is longer than usual. */
  readonly cacheTtl?: CacheTtl;
  /** US dollars for the use of hosted tools. */
  readonly toolFees?: number;
}

/** What is billed in place of tokens, or beside them. */
export interface Units {
  readonly seconds?: number;
  readonly characters?: number;
  readonly images?: number;
  readonly searches?: number;
}

export interface MediaTokens {
  readonly input: number;
  readonly output: number;
}

/** Of the price options, it has those that the provider reported. */
export interface Usage extends PriceOptions {
  /** Every prompt token, the cached ones and those written to the cache included. */
  readonly inputTokens: number;
  readonly cachedTokens: number;
  readonly cacheWriteTokens: number;
  /** Those of them that live for `cacheTtl`. Unset, it is all of them. */
  readonly longCacheWriteTokens?: number;
  /** Reasoning included. */
  readonly outputTokens: number;
  readonly reasoningTokens: number;
  /** Those of the input and of the output that are speech, and that are pictures. */
  readonly audioTokens?: MediaTokens;
  readonly pictureTokens?: MediaTokens;
  readonly units?: Units;
  /** What the provider says that the call costs, in US dollars. */
  readonly billed?: number;
  /** For one of the iterations: the model that ran it, if that is not the one that was called. */
  readonly helper?: string;
  /** Where the model ran several times for one call: each run, whose sum the token counts are. */
  readonly iterations?: readonly Usage[];
}

/** Work that a request has the provider do beside its answer. */
export interface ExtraWork {
  /** Unset where the request leaves that open, and a budget may then set a cap. */
  readonly times?: number;
  /** US dollars for each time. */
  readonly fee?: number;
  /** What each time is taken to add to the prompt. */
  readonly addedTokens?: number;
  /** Each time, a model reads the prompt again. Without `outputTokens`, it may write a whole answer. */
  readonly run?: { readonly helper?: string; readonly outputTokens?: number };
}

export const NO_USAGE: Usage = {
  inputTokens: 0,
  cachedTokens: 0,
  cacheWriteTokens: 0,
  outputTokens: 0,
  reasoningTokens: 0,
};

/** The token counts alone, so a sum cannot be priced. */
export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    reasoningTokens: a.reasoningTokens + b.reasoningTokens,
  };
}

/** Adds what a request's sound or pictures are taken to use. Only a model that is sold by the token has tokens for them. */
export function withMedia(text: Usage, media: Usage | undefined, price: Price | undefined): Usage {
  if (!media) return text;
  return price?.output ? { ...media, ...addUsage(text, media) } : { ...text, units: media.units };
}

/** A provider that says nothing of an option is taken to have granted it. */
export function withAskedOptions(usage: Usage, asked: PriceOptions | undefined): Usage {
  if (!asked) return usage;
  return {
    ...usage,
    serviceTier: usage.serviceTier ?? asked.serviceTier,
    isRegional: usage.isRegional ?? asked.isRegional,
    cacheTtl: usage.cacheTtl ?? asked.cacheTtl,
    toolFees: usage.toolFees ?? asked.toolFees,
  };
}
