import { isAscii, isUtf8 } from 'node:buffer';
import { invalidRequest, type JsonBody, type JsonObject } from '#core';
import { childSpans, closingQuote, type Span } from './json-scanner.js';
import { restoreLongStrings, withoutLongStrings } from './long-strings.js';

const BYTE_ORDER_MARK = '\uFEFF';
const MAX_MEMBERS = 1000;
const OPENS_AN_OBJECT = /^\s*\{/;

/** Throws `invalid_request` unless the bytes are one JSON object. No error quotes them. */
export function parseJsonBody(bytes: Buffer): JsonBody {
  const encoding = isAscii(bytes) ? 'latin1' : 'utf8';
  if (encoding === 'utf8' && !isUtf8(bytes)) {
    throw invalidRequest('The request body is not valid JSON: it is not UTF-8.');
  }
  // The scan goes first, since parsing megabytes of brackets takes far more memory than they do.
  const longSpans: Span[] = [];
  const spans = childSpans(bytes, 0, MAX_MEMBERS, longSpans);
  const text = withoutByteOrderMark(withoutLongStrings(bytes, longSpans, encoding));
  if (!OPENS_AN_OBJECT.test(text)) {
    const problem = text.trim() === '' ? 'is empty; it must be' : 'must be';
    throw invalidRequest(`The request body ${problem} a JSON object.`);
  }
  if (typeof spans === 'string') throw invalidRequest(`The request body ${spans}.`);

  try {
    const value = JSON.parse(text) as JsonObject;
    const longStrings =
      longSpans.length > 0 ? restoreLongStrings(value, bytes, longSpans, encoding) : undefined;
    const members = new Map<string, Span>();
    for (const span of spans) members.set(keyAt(bytes, span[0]), span);
    return { value, bytes, members, longStrings };
  } catch {
    throw invalidRequest(`The request body is not valid JSON${placeOfFault(bytes)}.`);
  }
}

function withoutByteOrderMark(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}

/** V8's message quotes the text around the fault, so only its position is passed on. */
function placeOfFault(bytes: Buffer): string {
  try {
    JSON.parse(withoutByteOrderMark(bytes.toString()));
  } catch (error) {
    const position = / JSON at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(
      String(error),
    )?.[1];
    if (position !== undefined) return ` (at position ${position})`;
  }
  return '';
}

function keyAt(bytes: Buffer, start: number): string {
  const key = bytes.toString('utf8', start + 1, closingQuote(bytes, start));
  return key.includes('\\') ? (JSON.parse(`"${key}"`) as string) : key;
}
