// A client sends back a call's `thoughtSignature` and may drop all thoughts, so another model's reasoning travels in it.
import type { ReasoningPart } from '#core';
import { asList, asObject, asText } from '../json/json-values.js';
import { argumentsObject } from '../json/tool-arguments.js';
import { unwrapSignature, wrapSignature } from '../reasoning-signatures.js';

/** For a call that another model made: https://ai.google.dev/gemini-api/docs/thought-signatures */
export const UNSIGNED = Buffer.from('context_engineering_is_the_way_to_go').toString('base64');

const OPENING = '{"seawall":[';
const PACKED = Buffer.from(OPENING).toString('base64');

/** In base64, which the SDKs of other languages decode. */
export function packReasoning(parts: readonly ReasoningPart[]): string {
  const seawall = parts.map(({ text, signature }) => ({
    text,
    signature: signature && wrapSignature(signature),
  }));
  return Buffer.from(JSON.stringify({ seawall })).toString('base64');
}

export function isPacked(signature: unknown): signature is string {
  return typeof signature === 'string' && signature.startsWith(PACKED);
}

export function unpackReasoning(packed: string): ReasoningPart[] {
  const { seawall } = argumentsObject(Buffer.from(packed, 'base64').toString());
  return asList(seawall)
    .map(asObject)
    .map(({ text, signature }) => ({
      type: 'reasoning',
      text: asText(text) ?? '',
      signature: unwrapSignature({ dialect: '', data: asText(signature) ?? '' }),
    }));
}
