// What OpenAI bills for its hosted tools, ahead of a call and after it.
import { imageFee, TOOL_FEES } from '#catalog';
import type { ExtraWork, JsonObject } from '#core';
import { RESULT_TOKENS } from '../caller/extra-work.js';
import { asCount, asObject } from '../json/json-values.js';

/** `max_tool_calls` caps all of a request's hosted tools as one, so each use is taken for the dearest. */
export function workOfHostedTools(
  tools: readonly JsonObject[],
  most: unknown,
): ExtraWork | undefined {
  const fees = tools.flatMap((tool) => feeOf(tool) ?? []);
  if (fees.length === 0) return undefined;
  const fee = fees.reduce((a, b) => Math.max(a, b));
  return { times: asCount(most) || undefined, fee, addedTokens: RESULT_TOKENS };
}

/** For a tool, or for the item of one call of it. Undefined where it is none that OpenAI runs. */
function feeOf({ type, quality }: JsonObject): number | undefined {
  if (typeof type !== 'string') return undefined;
  if (type.startsWith('web_search')) return TOOL_FEES.webSearch;
  if (type.startsWith('file_search')) return TOOL_FEES.fileSearch;
  if (type.startsWith('code_interpreter')) return TOOL_FEES.container;
  if (type.startsWith('image_generation')) return imageFee(quality);
  return type === 'mcp' ? 0 : undefined;
}

/** Adds up the fees of a response's items. */
export class ToolFees {
  total = 0;
  private readonly containers = new Set<unknown>();

  add(item: JsonObject): void {
    const { type: step = 'search' } = asObject(item.action);
    // Opening a page that a search found is free, and a container is paid for once.
    if (item.type === 'web_search_call' && step !== 'search') return;
    if (item.type === 'code_interpreter_call') {
      if (this.containers.has(item.container_id)) return;
      this.containers.add(item.container_id);
    }
    this.total += feeOf(item) ?? 0;
  }
}
