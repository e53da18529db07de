// What a compatible server hands out beside its tool calls, and wants back with their results.
import type { JsonObject, OutputPart, ReasoningSignature } from '#core';
import { asList, asObject, asText, isObject } from '../json/json-values.js';
import { argumentsObject } from '../json/tool-arguments.js';

export interface HandedOut {
  /** Its `reasoning_details`: https://openrouter.ai/docs/guides/best-practices/reasoning-tokens */
  readonly details: JsonObject[];
  /** Each call's `extra_content`: https://ai.google.dev/gemini-api/docs/thought-signatures */
  readonly extras: [callId: string, extra: unknown][];
}

const STREAMED_MEMBERS = new Map<unknown, string>([
  ['reasoning.text', 'text'],
  ['reasoning.summary', 'summary'],
]);

/** A stream sends one detail in many pieces, and the provider wants it back as one. */
export function addDetail({ details }: HandedOut, detail: JsonObject): void {
  const last = details.at(-1);
  const member = STREAMED_MEMBERS.get(detail.type);
  if (
    !last ||
    !member ||
    last.type !== detail.type ||
    last.index !== detail.index ||
    last.signature
  ) {
    details.push(detail);
    return;
  }
  const text = (asText(last[member]) ?? '') + (asText(detail[member]) ?? '');
  details[details.length - 1] = { ...detail, ...last, [member]: text, signature: detail.signature };
}

export function signatureOf(handedOut: HandedOut, issuer: string): ReasoningSignature {
  return { dialect: 'chat', data: JSON.stringify(handedOut), redacted: true, issuer };
}

/** Undefined where the message has nothing from this issuer. */
export function handedOutIn(parts: readonly OutputPart[], issuer: string): HandedOut | undefined {
  const own = parts.flatMap((part): JsonObject[] => {
    const signature = part.type === 'reasoning' ? part.signature : undefined;
    const isOwn = signature?.dialect === 'chat' && signature.issuer === issuer;
    // It has been through the caller's hands, so a body's limits hold for it.
    return isOwn ? [argumentsObject(signature.data)] : [];
  });
  if (own.length === 0) return undefined;
  return {
    details: own.flatMap(({ details }) => asList(details).filter(isObject)),
    extras: own
      .flatMap(({ extras }) => asList(extras).map(asList))
      .map(([id, extra]) => [asText(id) ?? '', asObject(extra)]),
  };
}
