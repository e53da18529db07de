import { hash, randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

/** Room for a JWT with many claims. */
export const LONGEST_CREDENTIAL = 8192;

/** Begins each key that Seawall makes, so that people and secret scanners can tell it. */
export const KEY_PREFIX = 'sw-';

const BEARER = /^bearer +/i;

export function bearerOf({ authorization }: IncomingHttpHeaders): string | undefined {
  const scheme = authorization && BEARER.exec(authorization);
  return scheme ? authorization.slice(scheme[0].length) : undefined;
}

/** Some clients fill in both headers, one of them with a placeholder. */
export function credentialsOf(headers: IncomingHttpHeaders): string[] {
  const credentials: string[] = [];
  const bearer = bearerOf(headers);
  const apiKey = headers['x-api-key'] ?? headers['api-key'] ?? headers['x-goog-api-key'];
  if (bearer) credentials.push(bearer);
  if (apiKey && typeof apiKey === 'string') credentials.push(apiKey);
  return credentials;
}

/**
 * Secrets are only ever compared by this digest. The time that takes can tell how much of a digest
 * matched, which says nothing of the secret, and it does not grow with the number of keys.
 */
export function digestOf(secret: string): string {
  return hash('sha256', secret, 'base64');
}

export function makeKey(): string {
  return KEY_PREFIX + randomBytes(24).toString('hex');
}
