import type { JsonObject } from '#core';
import { parseObject } from './json-values.js';

const VALUE_OPENING = /^\s*:\s*["[]/;
const OPENING_BYTES = 16;

/**
 * A reply with the base64 or the numbers under `key` emptied, and never read. `key` has its quotes.
 * Undefined unless the body is whole.
 */
export function outlineOf(body: Buffer, key: Buffer): JsonObject | undefined {
  let outline = '';
  let kept = 0;
  for (let at = body.indexOf(key); at !== -1; at = body.indexOf(key, at)) {
    at += key.length;
    const opening = VALUE_OPENING.exec(body.toString('latin1', at, at + OPENING_BYTES))?.[0];
    if (opening === undefined) continue;
    at += opening.length;
    outline += body.toString('utf8', kept, at);
    kept = at = body.indexOf(opening.endsWith('[') ? ']' : '"', at);
    if (at === -1) return undefined;
  }
  return parseObject(outline + body.toString('utf8', kept));
}
