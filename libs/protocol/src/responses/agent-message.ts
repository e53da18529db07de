// What Codex's agents say to each other. Only OpenAI's models encrypt it: https://github.com/openai/codex/issues/34833
import type { InputPart, JsonObject } from '#core';
import type { Fields } from '../caller/fields.js';
import type { RequestDraft } from '../caller/request-draft.js';
import { isCiphertext } from '../json/ciphertext.js';
import { asText, reviseMember } from '../json/json-values.js';
import type { CallDraft } from '../provider/call-draft.js';
import { ENCRYPTED_TURNS } from '../provider/refusable.js';
import { decodeInputPart } from './responses.parts.js';

export const AGENT_MESSAGE = 'agent_message';

const LOST_MESSAGE =
  'This message was encrypted for another model, and cannot be read here. ' +
  'Do not guess at it. If you need it, ask its sender to send it again.';

export function decodeAgentPart(part: Fields, draft: RequestDraft): InputPart | undefined {
  if (part.get('type') !== 'encrypted_content') return decodeInputPart(part, draft);
  const text = part.string('encrypted_content');
  if (!isCiphertext(text)) return { type: 'text', text };
  draft.addEncrypted(AGENT_MESSAGE, part);
  return { type: 'text', text: LOST_MESSAGE };
}

/** The same item, unless it has a part that the provider would fail to decrypt. */
export function repairAgentMessage(item: JsonObject, call: CallDraft): JsonObject {
  return reviseMember(item, 'content', (part) => {
    if (part.type !== 'encrypted_content') return part;
    const text = asText(part.encrypted_content) ?? '';
    if (!isCiphertext(text)) return { type: 'input_text', text };
    if (!call.refused.has(ENCRYPTED_TURNS)) return part;
    call.drop(AGENT_MESSAGE);
    return { type: 'input_text', text: LOST_MESSAGE };
  });
}
