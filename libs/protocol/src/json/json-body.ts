import { isAscii, isUtf8 } from 'node:buffer';
import { invalidRequest, type JsonBody } from '#core';
import { childSpans, closingQuote, type Span } from './json-scanner.js';
import { isObject } from './json-values.js';

const BYTE_ORDER_MARK = '\uFEFF';
const MAX_MEMBERS = 1000;
const OPENS_AN_OBJECT = /^\s*\{/;

/** Throws `invalid_request` unless the bytes are one JSON object. No error quotes them. */
export function parseJsonBody(bytes: Buffer): JsonBody {
  const text = decode(bytes);
  if (!OPENS_AN_OBJECT.test(text)) {
    const problem = text.trim() === '' ? 'is empty; it must be' : 'must be';
    throw invalidRequest(`The request body ${problem} a JSON object.`);
  }
  // The scan goes first, since parsing megabytes of brackets takes far more memory than they do.
  const spans = childSpans(bytes, 0, MAX_MEMBERS);
  if (typeof spans === 'string') throw invalidRequest(`The request body ${spans}.`);
  const value = parse(text);
  if (!isObject(value)) throw invalidRequest('The request body must be a JSON object.');

  const members = new Map<string, Span>();
  for (const span of spans) members.set(keyAt(bytes, span[0]), span);
  return { value, bytes, members };
}

function decode(bytes: Buffer): string {
  if (isAscii(bytes)) return bytes.toString('latin1');
  if (!isUtf8(bytes)) throw invalidRequest('The request body is not valid JSON: it is not UTF-8.');
  const text = bytes.toString();
  return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // V8's message quotes the text around the fault, so only its position is passed on.
    const position = / JSON at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(String(error));
    const where = position?.[1] === undefined ? '' : ` (at position ${position[1]})`;
    throw invalidRequest(`The request body is not valid JSON${where}.`);
  }
}

function keyAt(bytes: Buffer, start: number): string {
  const key = bytes.toString('utf8', start + 1, closingQuote(bytes, start));
  return key.includes('\\') ? (JSON.parse(`"${key}"`) as string) : key;
}
