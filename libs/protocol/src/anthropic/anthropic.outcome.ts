// How an answer ended and what it used, to and from Anthropic's words.
import type { Anthropic } from '@anthropic-ai/sdk';
import { TOOL_FEES } from '#catalog';
import { addUsage, NO_USAGE, type FinishReason, type JsonObject, type Usage } from '#core';
import { decodeServiceTier } from '../caller/price-options.js';
import { asCount, asList, asObject, asText } from '../json/json-values.js';
import { helperOf } from './anthropic.extra-work.js';

const STOP_REASONS: Record<FinishReason, Anthropic.StopReason> = {
  stop: 'end_turn',
  length: 'max_tokens',
  tool_calls: 'tool_use',
  content_filter: 'refusal',
};

const FINISH_REASONS: ReadonlyMap<string, FinishReason> = new Map<
  Anthropic.StopReason,
  FinishReason
>([
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['tool_use', 'tool_calls'],
  ['refusal', 'content_filter'],
]);

export function decodeStopReason(reason: string): FinishReason {
  return FINISH_REASONS.get(reason) ?? 'stop';
}

export function encodeStop(
  reason: FinishReason,
  stopSequence: string | undefined,
): Pick<Anthropic.Message, 'stop_reason' | 'stop_sequence'> {
  return {
    stop_reason: stopSequence === undefined ? STOP_REASONS[reason] : 'stop_sequence',
    stop_sequence: stopSequence ?? null,
  };
}

/** Runs for the answer itself. Others, such as a compaction, are billed but left out of the top-level counts. */
const ANSWERING_RUN = /^(fallback_)?message$/;

export function decodeAnthropicUsage(usage: JsonObject): Usage {
  const own = decodeTokens(usage);
  const runs = asList(usage.iterations).map(asObject);
  const isAnswering = ({ type }: JsonObject) => ANSWERING_RUN.test(asText(type) ?? '');
  const answering = runs.filter(isAnswering).map(decodeRun);
  const others = runs.filter((run) => !isAnswering(run)).map(decodeRun);
  // The top-level counts are a floor, in case the list leaves a run out.
  const isListed = tokensIn(answering) >= tokensIn([own]);
  const iterations =
    runs.length > 1 || runs.some(({ type }) => type !== 'message')
      ? [...others, ...(isListed ? answering : [own])]
      : undefined;
  const searches = asCount(asObject(usage.server_tool_use).web_search_requests);
  const region = asText(usage.inference_geo);
  return {
    ...(iterations?.reduce(addUsage, NO_USAGE) ?? own),
    reasoningTokens: own.reasoningTokens,
    iterations,
    serviceTier: decodeServiceTier(usage.speed),
    isRegional: region === undefined ? undefined : region === 'us',
    toolFees: searches * TOOL_FEES.webSearch || undefined,
  };
}

/**
 * A stream's counts are totals so far, and one that is left out keeps its earlier value. Some servers write zeros
 * for a prompt that they have counted already: https://github.com/envoyproxy/ai-gateway/pull/1631
 */
export function mergeUsage(earlier: JsonObject, later: JsonObject): JsonObject {
  const countsPrompt = decodeTokens(later).inputTokens > 0;
  const given = Object.entries(later).filter(
    ([, count]) => count !== null && (countsPrompt || count !== 0),
  );
  return { ...earlier, ...Object.fromEntries(given) };
}

function decodeRun(run: JsonObject): Usage {
  return { ...decodeTokens(run), helper: run.type === 'message' ? undefined : helperOf(run) };
}

function tokensIn(runs: readonly Usage[]): number {
  return runs.reduce((sum, run) => sum + run.inputTokens + run.outputTokens, 0);
}

function decodeTokens(usage: JsonObject): Usage {
  const cachedTokens = asCount(usage.cache_read_input_tokens);
  const cacheWriteTokens = asCount(usage.cache_creation_input_tokens);
  const { ephemeral_1h_input_tokens: forAnHour } = asObject(usage.cache_creation);
  const isSplit = cacheWriteTokens > 0 && forAnHour !== undefined;
  return {
    inputTokens: asCount(usage.input_tokens) + cachedTokens + cacheWriteTokens,
    cachedTokens,
    cacheWriteTokens,
    cacheTtl: isSplit ? '1h' : undefined,
    longCacheWriteTokens: isSplit ? asCount(forAnHour) : undefined,
    outputTokens: asCount(usage.output_tokens),
    reasoningTokens: asCount(asObject(usage.output_tokens_details).thinking_tokens),
  };
}

export function encodeAnthropicUsage(usage = NO_USAGE): Partial<Anthropic.Usage> {
  return {
    input_tokens: uncachedTokens(usage),
    cache_creation_input_tokens: usage.cacheWriteTokens,
    cache_read_input_tokens: usage.cachedTokens,
    output_tokens: usage.outputTokens,
    output_tokens_details: { thinking_tokens: usage.reasoningTokens },
  };
}

function uncachedTokens(usage: Usage): number {
  return Math.max(0, usage.inputTokens - usage.cachedTokens - usage.cacheWriteTokens);
}
