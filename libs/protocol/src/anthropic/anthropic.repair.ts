// A caller's conversation may hold messages that other providers wrote, which Anthropic would refuse.
import type { Model } from '#config';
import { isBlank, type JsonObject } from '#core';
import { asList, asObject, isList, reviseMember } from '../json/json-values.js';
import type { CallIds } from '../provider/call-ids.js';
import { isWrappedSignature } from '../reasoning-signatures.js';

/** The same object unless something had to change, and undefined if nothing of it is left. */
export function repairMessage(
  message: JsonObject,
  ids: CallIds,
  keepsThinking: boolean,
): JsonObject | undefined {
  const repaired = reviseMember(message, 'content', (block) =>
    repairBlock(block, ids, keepsThinking),
  );
  const { role, content } = repaired;
  const isEmpty = isList(content) ? content.length === 0 : isBlank(content);
  // An empty user message is the caller's own mistake, which the provider will name.
  if (isEmpty) return role === 'assistant' ? undefined : message;
  return repaired;
}

/** An older model takes no `system` turn, so its text stays in its place as the user's. */
export function withTakenRole(message: JsonObject, { traits }: Model): JsonObject {
  if (message.role !== 'system' || traits.takesLaterSystem !== false) return message;
  const isText = asList(message.content).every((block) => asObject(block).type === 'text');
  return isText && message.content ? { role: 'user', content: message.content } : message;
}

export function withoutBlankText(block: JsonObject): JsonObject | undefined {
  return block.type === 'text' && isBlank(block.text) ? undefined : block;
}

function repairBlock(
  block: JsonObject,
  ids: CallIds,
  keepsThinking: boolean,
): JsonObject | undefined {
  switch (block.type) {
    case 'thinking':
      return keepsThinking && block.signature && !isWrappedSignature(block.signature)
        ? block
        : undefined;
    case 'redacted_thinking':
      return keepsThinking && !isWrappedSignature(block.data) ? block : undefined;
    case 'tool_use':
      return ids.repairCall(block, 'id');
    case 'tool_result':
      return reviseMember(ids.repairResult(block, 'tool_use_id'), 'content', withoutBlankText);
    default:
      return withoutBlankText(reviseMember(block, 'citations', unlessMadeUp));
  }
}

/** Another vendor's citation has no index that Anthropic could look up. */
function unlessMadeUp(citation: JsonObject): JsonObject | undefined {
  return citation.encrypted_index === '' ? undefined : citation;
}
