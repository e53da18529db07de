import { isUtf8 } from 'node:buffer';
import {
  invalidRequest,
  unescapeJson,
  type BodyText,
  type JsonBody,
  type JsonObject,
  type RequestBytes,
} from '#core';
import { childSpans, endOfKey, LARGE_TEXT_BYTES, ScanCounts, type Span } from './json-scanner.js';
import { replaceMarks, withMarks } from './long-strings.js';
import { findRepeatedName } from './repeated-names.js';

const BYTE_ORDER_MARK = '\uFEFF';
const MAX_FIELDS = 1000;
/** Twice the text that the largest window holds. Images and files are long strings, which are not parsed. */
const MAX_PARSED_BYTES = 8 * 2 ** 20;
const BYTES_A_VALUE = 100;
const LONGEST_NAME_SHOWN = 64;
const OPENS_AN_OBJECT = /^\s*\{/;

/** Throws `invalid_request` unless the bytes are one JSON object. No error quotes a value. */
export function parseJsonBody(source: RequestBytes): JsonBody {
  const { bytes } = source;
  if (!isUtf8(bytes)) {
    throw invalidRequest('The request body is not valid JSON: it is not UTF-8.');
  }
  // The scan goes first, since parsing megabytes of brackets takes far more memory than they do.
  const longTexts: BodyText[] = [];
  const counts = new ScanCounts({ owner: source, found: longTexts });
  const spans = childSpans(bytes, 0, MAX_FIELDS, counts);
  if (typeof spans === 'string') throw invalidRequest(`The request body ${spans}.`);
  const countedBytes = longTexts.reduce(
    (left, { start, end }) => (end - start >= LARGE_TEXT_BYTES ? left - (end - start) : left),
    bytes.length,
  );
  if (countedBytes > MAX_PARSED_BYTES) {
    throw invalidRequest('The request body has more than 8 MB outside its long strings.');
  }
  const text = withoutByteOrderMark(withMarks(bytes, longTexts));
  if (!OPENS_AN_OBJECT.test(text)) {
    const problem = text.trim() === '' ? 'is empty; it must be' : 'must be';
    throw invalidRequest(`The request body ${problem} a JSON object.`);
  }

  const value = parse(text, bytes);
  const keptMembers = replaceMarks(value, longTexts);
  const repeated = keptMembers < counts.members ? findRepeatedName(bytes) : undefined;
  if (repeated !== undefined) {
    const name = JSON.stringify(repeated.slice(0, LONGEST_NAME_SHOWN));
    throw invalidRequest(`An object in the request body has the member ${name} twice.`);
  }
  const members = new Map<string, Span>();
  for (const span of spans) members.set(keyOf(bytes, span), span);
  const { values } = counts;
  // Long strings stay in the bytes. The rest is held as strings, and again in a translation.
  return { value, source, members, values, parsedBytes: 2 * countedBytes + values * BYTES_A_VALUE };
}

function parse(text: string, bytes: Buffer): JsonObject {
  try {
    return JSON.parse(text) as JsonObject;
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

function keyOf(bytes: Buffer, member: Span): string {
  return unescapeJson(bytes.toString('utf8', member[0] + 1, endOfKey(bytes, member)));
}
