// Chat Completions has no field for a signature. A Chat caller gets one in `reasoning_details`, which
// clients know from https://openrouter.ai/docs/guides/best-practices/reasoning-tokens and send back.
import type { AnswerPart, JsonObject, ReasoningPart } from '#core';
import { asList, asObject, asText } from '../json/json-values.js';
import { isWrappedSignature, unwrapSignature, wrapSignature } from '../reasoning-signatures.js';

/** For an answer that calls a tool, since only a tool loop needs its reasoning back. */
export function encodeReasoningDetails(parts: readonly AnswerPart[]): JsonObject[] | undefined {
  const details = parts.flatMap((part) =>
    part.type === 'reasoning' && part.signature
      ? { type: 'reasoning.text', text: part.text, signature: wrapSignature(part.signature) }
      : [],
  );
  return details.length > 0 ? details : undefined;
}

export function isWrappedDetail(detail: unknown): boolean {
  return isWrappedSignature(asObject(detail).signature);
}

/** Of an assistant's message. Undefined where it has none. */
export function reasoningPartsOf(message: JsonObject): ReasoningPart[] | undefined {
  const { reasoning_content: content, reasoning, reasoning_details: details } = message;
  if ((content ?? reasoning ?? details) === undefined) return undefined;
  const signed = asList(details).filter(isWrappedDetail).map(asObject);
  if (signed.length > 0) {
    return signed.map(({ text, signature }) => ({
      type: 'reasoning',
      text: asText(text) ?? '',
      signature: unwrapSignature({ dialect: 'chat', data: asText(signature) ?? '' }),
    }));
  }
  const text = asText(content ?? reasoning);
  return text === undefined ? undefined : [{ type: 'reasoning', text }];
}
