// A caller's conversation may hold messages that other providers wrote, which this one would refuse.
import type { Model } from '#config';
import type { JsonObject } from '#core';
import {
  asObject,
  isList,
  isObject,
  isPresent,
  reviseMember,
  without,
} from '../json/json-values.js';
import type { CallDraft } from '../provider/call-draft.js';
import { DEVELOPER_ROLE } from '../provider/refusable.js';
import { NO_PARAMETERS } from '../provider/schemas.js';
import { callIdsFor } from './chat.messages.js';
import { repairReasoning, withCallSignature } from './chat.reasoning.js';

const CALL_MEMBERS = new Set(['id', 'type', 'function']);
const FUNCTION_MEMBERS = new Set(['name', 'arguments']);

/** The same object, unless something had to change. */
export function repairChatMessage(message: JsonObject, call: CallDraft): JsonObject {
  const repaired = repairByRole(message, call);
  const { messageMembers } = call.quirks;
  if (!messageMembers) return repaired;
  const hasLostName = isPresent(message.name) && !messageMembers.has('name');
  if (hasLostName && message.role !== 'tool') call.drop('messages.name');
  return reviseMember(only(messageMembers, repaired), 'tool_calls', (toolCall) => {
    const called = only(FUNCTION_MEMBERS, asObject(toolCall.function));
    const isSame = called === asObject(toolCall.function);
    return only(CALL_MEMBERS, isSame ? toolCall : { ...toolCall, function: called });
  });
}

export function repairChatTool(given: JsonObject, { model, quirks }: CallDraft): JsonObject {
  const tool = withoutCacheMark(given, model);
  if (!quirks.needsParameters || !isObject(tool.function) || tool.function.parameters) return tool;
  return { ...tool, function: { ...tool.function, parameters: NO_PARAMETERS } };
}

function repairByRole(message: JsonObject, call: CallDraft): JsonObject {
  const { model, refused } = call;
  const unmarked = reviseMember(withoutCacheMark(message, model), 'content', (part) =>
    withoutCacheMark(part, model),
  );
  switch (message.role) {
    case 'developer':
      return refused.has(DEVELOPER_ROLE) ? { ...unmarked, role: 'system' } : unmarked;
    case 'assistant':
      return withCallSignature(repairReasoning(repairAssistant(unmarked, call), call), call);
    case 'tool':
      return callIdsFor(call).repairResult(unmarked, 'tool_call_id');
    default:
      return unmarked;
  }
}

function withoutCacheMark(owner: JsonObject, model: Model): JsonObject {
  if (owner.cache_control === undefined || model.traits.takesCacheMarks) return owner;
  return without(owner, 'cache_control');
}

function repairAssistant(message: JsonObject, draft: CallDraft): JsonObject {
  let repaired = reviseMember(message, 'tool_calls', (call) =>
    callIdsFor(draft).repairCall(withoutCacheMark(call, draft.model), 'id'),
  );
  if (isList(repaired.tool_calls) && repaired.tool_calls.length === 0) {
    repaired = without(repaired, 'tool_calls');
  }
  if (
    !isPresent(repaired.content ?? repaired.tool_calls ?? repaired.function_call ?? repaired.audio)
  ) {
    repaired = { ...repaired, content: repaired.refusal ?? '' };
  }
  return repaired;
}

function only(members: ReadonlySet<string>, object: JsonObject): JsonObject {
  if (Object.keys(object).every((name) => members.has(name))) return object;
  return Object.fromEntries(Object.entries(object).filter(([name]) => members.has(name)));
}
