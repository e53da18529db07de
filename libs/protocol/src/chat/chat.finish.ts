// The finish reasons that servers have beside OpenAI's. Most are in https://github.com/mozilla-ai/any-llm/pull/1204
import type { FinishReason, JsonObject } from '#core';
import { asText } from '../json/json-values.js';

const FAILED =
  /^(?:error|abort|network_error|insufficient_system_resource)$|\bmalformed_function_call$/i;
/** Mistral and Z.ai have words of their own for a full window, and vLLM stops a model that repeats itself. */
const CUT = /^(?:length|max_tokens|model_length|model_context_window_exceeded|repetition)$/i;
const FILTERED = /^(?:content_filter\b|sensitive$)/i;

/** The word with which a choice says that it failed. OpenRouter may say `stop`, beside its provider's word. */
export function failedReasonOf(choice: JsonObject): string | undefined {
  return [choice.finish_reason, choice.native_finish_reason]
    .map(asText)
    .find((reason) => reason !== undefined && FAILED.test(reason));
}

/** Undefined if the model had said all that it meant to. */
export function decodeEarlyFinish(reason: string): FinishReason | undefined {
  if (CUT.test(reason)) return 'length';
  return FILTERED.test(reason) ? 'content_filter' : undefined;
}
