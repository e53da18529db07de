// A caller's conversation may hold turns that other providers wrote, which this one would refuse.
import type { Model } from '#config';
import type { JsonObject } from '#core';
import { isList, isPresent, reviseMember, without } from '../json/json-values.js';
import { CHAT_CALL_IDS } from './chat.messages.js';

/** These refuse a tool loop whose reasoning is not sent back. */
const NEEDS_ITS_REASONING = /deepseek|kimi/i;

/** The same object, unless something had to change. */
export function repairChatMessage(message: JsonObject, model: Model): JsonObject {
  const unmarked = reviseMember(withoutCacheMark(message, model), 'content', (part) =>
    withoutCacheMark(part, model),
  );
  switch (message.role) {
    case 'developer':
      return model.provider.type === 'qwen' ? { ...unmarked, role: 'system' } : unmarked;
    case 'assistant':
      return repairAssistant(unmarked, model);
    case 'tool':
      return CHAT_CALL_IDS.repairResult(unmarked, 'tool_call_id');
    default:
      return unmarked;
  }
}

/** Anthropic's mark means something only to a server in front of Claude. */
export function withoutCacheMark(owner: JsonObject, model: Model): JsonObject {
  if (owner.cache_control === undefined || model.name.includes('claude')) return owner;
  return without(owner, 'cache_control');
}

function repairAssistant(message: JsonObject, model: Model): JsonObject {
  let repaired = reviseMember(message, 'tool_calls', (call) =>
    CHAT_CALL_IDS.repairCall(withoutCacheMark(call, model), 'id'),
  );
  if (isList(repaired.tool_calls) && repaired.tool_calls.length === 0) {
    repaired = without(repaired, 'tool_calls');
  }
  if (
    !isPresent(repaired.content ?? repaired.tool_calls ?? repaired.function_call ?? repaired.audio)
  ) {
    repaired = { ...repaired, content: repaired.refusal ?? '' };
  }
  return NEEDS_ITS_REASONING.test(model.name) ? repaired : without(repaired, 'reasoning_content');
}
