import type { OpenAI } from 'openai';
import type { JsonObject, Usage } from '#core';
import { decodeServiceTier } from '../caller/price-options.js';
import { asCount, asObject } from '../json/json-values.js';

export function decodeChatUsage(usage: JsonObject, serviceTier: unknown): Usage {
  const input = asObject(usage.prompt_tokens_details);
  const output = asObject(usage.completion_tokens_details);
  const inputTokens = asCount(usage.prompt_tokens);
  const [heard, spoken] = [asCount(input.audio_tokens), asCount(output.audio_tokens)];
  return {
    inputTokens,
    // The second is DeepSeek's (https://api-docs.deepseek.com/guides/kv_cache), and the third Together's.
    cachedTokens: asCount(
      input.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens,
    ),
    cacheWriteTokens: asCount(input.cache_write_tokens),
    outputTokens: outputWithin(usage, inputTokens, asCount(usage.completion_tokens)),
    reasoningTokens: asCount(output.reasoning_tokens ?? usage.reasoning_tokens),
    audioTokens: heard + spoken > 0 ? { input: heard, output: spoken } : undefined,
    serviceTier: decodeServiceTier(serviceTier),
  };
}

/** Some providers count reasoning in the total alone, as xAI does in https://www.npmjs.com/package/@ai-sdk/xai */
export function outputWithin(usage: JsonObject, inputTokens: number, listed: number): number {
  return Math.max(listed, asCount(usage.total_tokens) - inputTokens);
}

export function encodeChatUsage(usage: Usage): OpenAI.CompletionUsage {
  return {
    prompt_tokens: usage.inputTokens,
    completion_tokens: usage.outputTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
    prompt_tokens_details: {
      cached_tokens: usage.cachedTokens,
      cache_write_tokens: usage.cacheWriteTokens,
    },
    completion_tokens_details: { reasoning_tokens: usage.reasoningTokens },
  };
}
