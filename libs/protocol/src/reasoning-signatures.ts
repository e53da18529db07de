// A signature reaches a caller of another dialect wrapped, in the field that its client sends back.
import type { Dialect, ReasoningSignature } from '#core';
import { asText, parseObject } from './json/json-values.js';

const WRAPPED = 'seawall.';

export function signatureText(signature: ReasoningSignature, callerDialect: Dialect): string {
  return signature.dialect === callerDialect ? signature.data : wrapSignature(signature);
}

export function wrapSignature(signature: ReasoningSignature): string {
  return WRAPPED + Buffer.from(JSON.stringify(signature)).toString('base64url');
}

export function isWrappedSignature(text: unknown): boolean {
  return asText(text)?.startsWith(WRAPPED) ?? false;
}

/** The signature that a caller sent back: a wrapped one, or else `own`, of the caller's dialect. */
export function unwrapSignature(own: ReasoningSignature): ReasoningSignature | undefined {
  if (!isWrappedSignature(own.data)) return own.data === '' ? undefined : own;
  const json = Buffer.from(own.data.slice(WRAPPED.length), 'base64url').toString();
  const { dialect, data, id, redacted, issuer } = parseObject(json) ?? {};
  if (typeof dialect !== 'string' || typeof data !== 'string') return;
  return {
    dialect,
    data,
    id: asText(id),
    redacted: redacted === true || undefined,
    issuer: asText(issuer),
  };
}
