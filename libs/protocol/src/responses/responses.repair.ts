// A caller's input may hold items that this account never issued, which it would refuse.
import type { JsonObject } from '#core';
import { isMadeUpId } from '../ids.js';
import { asObject, asText, isList, isPresent, revise, without } from '../json/json-values.js';
import type { CallDraft } from '../provider/call-draft.js';
import { EARLIER_REASONING, ENCRYPTED_TURNS } from '../provider/refusable.js';
import { isWrappedSignature } from '../reasoning-signatures.js';
import { AGENT_MESSAGE, repairAgentMessage } from './agent-message.js';
import { LOST_SUMMARY, summaryIn } from './compaction.js';
import { CALL_IDS } from './responses.items.js';

/** These mean the same without their ids, which the provider would only look for in its store. */
const WHOLE_WITHOUT_ID = /^(?:function_call|custom_tool_call|tool_search_call)$/;

/** The same list unless something had to change. */
export function repairItems(items: readonly unknown[], call: CallDraft): readonly unknown[] {
  const usable = usableReasoning(items, call);
  const distrustsIds = call.refused.has(EARLIER_REASONING);
  // OpenAI ties an answer's items to the reasoning before them, and takes neither without the other.
  let lostReasoning = false;
  return revise(items, (item) => {
    if (item.type === 'compaction') return repairCompaction(item, call);
    if (isReasoning(item)) {
      lostReasoning ||= !usable.has(item);
      return usable.has(item) ? item : undefined;
    }
    if (!isOutput(item)) lostReasoning = false;
    if (item.type === AGENT_MESSAGE) return repairAgentMessage(item, call);
    const fitted = CALL_IDS.repairResult(item, 'call_id');
    if (isMadeUpId(item.id)) return withoutId(fitted);
    if (item.role === 'assistant' && isList(item.content) && item.content.length === 0) {
      return undefined;
    }
    const isSuspect = (lostReasoning || distrustsIds) && isOutput(item) && !isReference(item);
    return isSuspect ? withoutId(fitted) : fitted;
  });
}

function isReference({ type, role, id }: JsonObject): boolean {
  return (
    type === 'item_reference' || (type === undefined && role === undefined && id !== undefined)
  );
}

function isReasoning(item: JsonObject): boolean {
  return (
    item.type === 'reasoning' || (isReference(item) && asText(item.id)?.startsWith('rs_') === true)
  );
}

function isOutput(item: JsonObject): boolean {
  return (
    item.role === 'assistant' || isReference(item) || asText(item.type)?.endsWith('_call') === true
  );
}

/** Undefined for an item that is nothing without its id. */
function withoutId(item: JsonObject): JsonObject | undefined {
  const isWhole = isPresent(item.role) || WHOLE_WITHOUT_ID.test(asText(item.type) ?? '');
  return isWhole ? without(item, 'id') : undefined;
}

/** The reasoning that the provider can read, and that is followed by the output it led to. */
function usableReasoning(
  items: readonly unknown[],
  { refused, original }: CallDraft,
): Set<unknown> {
  const usable = new Set<unknown>();
  if (refused.has(EARLIER_REASONING)) return usable;
  const isStored = original?.value.store !== false;
  let isFollowed = false;
  for (let index = items.length - 1; index >= 0; index--) {
    const item = asObject(items[index]);
    const isOurs = isMadeUpId(item.id);
    if (!isReasoning(item)) {
      isFollowed = !isOurs && isOutput(item);
      continue;
    }
    const { id, encrypted_content: encrypted, content } = item;
    const isReadable = isPresent(encrypted)
      ? !isWrappedSignature(encrypted)
      : isStored || isReference(item) || (isList(content) && content.length > 0);
    isFollowed &&= !isOurs && isPresent(id) && isReadable;
    if (isFollowed) usable.add(item);
  }
  return usable;
}

function repairCompaction(item: JsonObject, call: CallDraft): JsonObject {
  const summary = summaryIn(item);
  if (summary !== undefined) return { role: 'user', content: summary };
  if (!isMadeUpId(item.id) && !call.refused.has(ENCRYPTED_TURNS)) return item;
  call.drop('compaction');
  return { role: 'user', content: LOST_SUMMARY };
}
