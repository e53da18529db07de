// What a request has Anthropic do and bill beside its answer.
import { TOOL_FEES } from '#catalog';
import type { ExtraWork, JsonObject } from '#core';
import { ASIDE_TOKENS, COMPACTION, RESULT_TOKENS } from '../caller/extra-work.js';
import { asCount, asList, asObject, asText, isPresent } from '../json/json-values.js';

/** The tools that take `max_uses`. */
const CAPPABLE = /^(?:web_search|web_fetch|advisor)_/;
const LONGEST_MODEL_NAME = 100;

export function workOfHostedTool(family: string, tool: JsonObject): ExtraWork | undefined {
  const times = asCount(tool.max_uses) || undefined;
  switch (family) {
    case 'web_search':
      return { times, fee: TOOL_FEES.webSearch, addedTokens: RESULT_TOKENS };
    case 'web_fetch':
      return { times, addedTokens: asCount(tool.max_content_tokens) || RESULT_TOKENS };
    case 'advisor': {
      const outputTokens = asCount(tool.max_tokens) || ASIDE_TOKENS;
      return { times, run: { helper: helperOf(tool), outputTokens } };
    }
    default:
      return family === 'tool_search' ? undefined : { times: 1, addedTokens: RESULT_TOKENS };
  }
}

/** A compaction, and the models that Anthropic falls back on by itself. */
export function workOfBody({ context_management: context, fallbacks }: JsonObject): ExtraWork[] {
  const isCompaction = (edit: unknown) => asText(asObject(edit).type)?.startsWith('compact_');
  const substitutes = fallbacks === 'default' ? [{}] : asList(fallbacks).map(asObject);
  return [
    ...(asList(asObject(context).edits).some(isCompaction) ? [COMPACTION] : []),
    ...substitutes.map((entry) => ({ times: 1, run: { helper: helperOf(entry) } })),
  ];
}

export function helperOf({ model }: JsonObject): string | undefined {
  return asText(model)?.slice(0, LONGEST_MODEL_NAME);
}

export function withMostUses(tool: JsonObject, uses: number): JsonObject {
  const isOpenEnded = CAPPABLE.test(asText(tool.type) ?? '') && !isPresent(tool.max_uses);
  return isOpenEnded ? { ...tool, max_uses: uses } : tool;
}
