// The most that one call can cost, for setting money aside.
import { priceOf, type Model } from '#config';
import {
  isConversation,
  likelyTokens,
  mostTokens,
  NANOS_A_DOLLAR,
  NO_USAGE,
  withMedia,
  type CacheMark,
  type Exchange,
  type ModelRequest,
  type Usage,
} from '#core';

/** The most that the prompt can come to, under the dearest options that the request asks for. */
export function dearestInputOf(
  { demand, route, request }: Exchange,
  models: readonly Model[],
): Usage {
  // The loser of a hedge is charged for its prompt too.
  const hedges = route.hedgeAfterMs !== undefined && models.length > 1;
  const { serviceTier, isRegional, cacheTtl, toolFees } = request.priceOptions ?? {};
  return {
    ...NO_USAGE,
    inputTokens: mostTokens(demand.prompt) + (hedges ? likelyTokens(demand.prompt) : 0),
    // A request for the cheaper tier may be served in the standard one.
    serviceTier: serviceTier === 'flex' ? undefined : serviceTier,
    isRegional,
    toolFees,
    cacheTtl: cacheTtl ?? (hasHourMark(request) ? '1h' : undefined),
  };
}

function hasHourMark(request: ModelRequest): boolean {
  if (!isConversation(request)) return false;
  const isMarked = (item: object) => (item as { cache?: CacheMark }).cache?.ttl === '1h';
  return (
    request.tools.some(isMarked) ||
    request.messages.some((message) => isMarked(message) || message.parts.some(isMarked))
  );
}

/** `toolUses` is for the hosted tools whose uses the request does not cap. */
export function highestCost(
  { request }: Exchange,
  input: Usage,
  model: Model,
  outputTokens: number,
  toolUses: number,
): number {
  const price = priceOf(model);
  const writesCost = input.cacheTtl !== undefined || (price && price.cacheWrite > price.input);
  const hasMediaRates = price?.audio ?? price?.pictures;
  const features = hasMediaRates && isConversation(request) ? request.nativeFeatures : undefined;
  const usageOf = (inputTokens: number, written: number): Usage => ({
    ...input,
    inputTokens,
    cacheWriteTokens: writesCost ? inputTokens : 0,
    outputTokens: written,
    audioTokens: features && {
      input: features.includes('input_audio') ? inputTokens : 0,
      output: features.includes('audio output') ? written : 0,
    },
    pictureTokens: features?.includes('image output') ? { input: 0, output: written } : undefined,
  });
  const costOf = (usage: Usage) => request.operation.costOf(usage, price, model);

  let [inputTokens, extra] = [input.inputTokens, 0];
  for (const { times = toolUses, fee = 0, addedTokens = 0, run } of request.extraWork ?? []) {
    const rerun = run && {
      ...usageOf(input.inputTokens, run.outputTokens ?? outputTokens),
      helper: run.helper,
    };
    inputTokens += times * addedTokens;
    extra += times * fee * NANOS_A_DOLLAR;
    if (rerun) extra += times * costOf({ ...rerun, iterations: [rerun] });
  }
  const own = costOf(withMedia(usageOf(inputTokens, outputTokens), request.media, price));
  return own === 0 ? 0 : own + Math.round(extra);
}
