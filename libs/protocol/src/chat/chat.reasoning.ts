// An assistant's earlier reasoning, in the place where this server reads it.
import { isText, type JsonObject, type Text } from '#core';
import { asList, isList, isPresent, without } from '../json/json-values.js';
import type { CallDraft } from '../provider/call-draft.js';
import { NO_REASONING_TEXT, REASONING_TEXT } from '../provider/refusable.js';
import { isWrappedDetail } from './chat.reasoning-details.js';

const USUAL = ['reasoning_content'];
const NONE: readonly string[] = [];
/** For a turn that another model wrote. Some servers take the empty string for a missing one. */
const NO_REASONING = ' ';
/** For a call that another model made: https://ai.google.dev/gemini-api/docs/thought-signatures */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

/** For a message of the caller's. It stays the same object unless something had to change. */
export function repairReasoning(given: JsonObject, call: CallDraft): JsonObject {
  const members = membersOf(call);
  // Another vendor signed it, so neither the signature nor the text is for this one.
  const isForeign = asList(given.reasoning_details).some(isWrappedDetail);
  let message = isForeign ? without(given, 'reasoning_details') : given;
  const text = isForeign ? undefined : (given.reasoning_content ?? given.reasoning);
  if (isForeign || !members.includes('reasoning_content')) {
    message = without(message, 'reasoning_content');
  }
  // A caller who sends `reasoning` to an unknown server may know that it reads that.
  const isKnown = call.quirks.reasoningMembers ?? call.refused.has(REASONING_TEXT);
  if (isKnown && !members.includes('reasoning')) message = without(message, 'reasoning');
  const isInPlace = members.some((member) => member !== 'content' && Boolean(message[member]));
  return isInPlace ? message : withReasoning(message, isText(text) ? text : '', call);
}

export function withReasoning(message: JsonObject, given: Text, call: CallDraft): JsonObject {
  const members = membersOf(call);
  const isInLoop = call.request.tools.length > 0 || isPresent(message.tool_calls);
  const isNeeded = isInLoop && needsReasoning(call) && members.includes('reasoning_content');
  const text = given === '' && isNeeded ? NO_REASONING : given;
  if (text === '' || members.length === 0) return message;
  if (!members.includes('content')) {
    return { ...message, ...Object.fromEntries(members.map((member) => [member, text])) };
  }
  if (!call.model.traits.reasoningBack) return message;
  const { content } = message;
  const said = isList(content) ? content : content ? [{ type: 'text', text: content }] : [];
  const thought = { type: 'thinking', thinking: [{ type: 'text', text }], closed: true };
  return { ...message, content: [thought, ...said] };
}

/** Only the first call of a message carries a signature. */
export function withCallSignature(message: JsonObject, { model }: CallDraft): JsonObject {
  if (!model.traits.needsCallSignatures) return message;
  const [first, ...others] = asList(message.tool_calls);
  if (!first || isPresent((first as JsonObject).extra_content)) return message;
  return { ...message, tool_calls: [{ ...first, extra_content: UNSIGNED }, ...others] };
}

function needsReasoning({ model, refused }: CallDraft): boolean {
  return model.traits.reasoningBack === 'needed' || refused.has(NO_REASONING_TEXT);
}

function membersOf({ model, quirks, refused }: CallDraft): readonly string[] {
  if (refused.has(REASONING_TEXT)) return NONE;
  if (refused.has(NO_REASONING_TEXT)) return USUAL;
  return quirks.reasoningMembers ?? (model.traits.reasoningBack ? USUAL : NONE);
}
