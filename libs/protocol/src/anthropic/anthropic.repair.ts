// A caller's conversation may hold turns that other providers wrote, which Anthropic would refuse.
import { isBlank, type JsonObject } from '#core';
import { isList, reviseMember } from '../json/json-values.js';
import type { CallIds } from '../provider/call-ids.js';
import { isWrappedSeal } from '../seals.js';

/** The same object unless something had to change, and undefined if nothing of it is left. */
export function repairTurn(turn: JsonObject, ids: CallIds): JsonObject | undefined {
  const repaired = reviseMember(turn, 'content', (block) => repairBlock(block, ids));
  const { role, content } = repaired;
  const isEmpty = isList(content) ? content.length === 0 : isBlank(content);
  // An empty turn of the user's is the caller's own mistake, which the provider will name.
  if (isEmpty) return role === 'assistant' ? undefined : turn;
  return repaired;
}

export function withoutBlankText(block: JsonObject): JsonObject | undefined {
  return block.type === 'text' && isBlank(block.text) ? undefined : block;
}

function repairBlock(block: JsonObject, ids: CallIds): JsonObject | undefined {
  switch (block.type) {
    case 'thinking':
      return block.signature && !isWrappedSeal(block.signature) ? block : undefined;
    case 'redacted_thinking':
      return isWrappedSeal(block.data) ? undefined : block;
    case 'tool_use':
      return ids.repairCall(block, 'id');
    case 'tool_result':
      return reviseMember(ids.repairResult(block, 'tool_use_id'), 'content', withoutBlankText);
    default:
      return withoutBlankText(block);
  }
}
