import {
  BACKSLASH,
  BodyText,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  SPACE,
  type RequestBytes,
} from '#core';
import { StringScanner } from './string-scanner.js';

export const MAX_DEPTH = 128;
// Parsing takes time and memory by the value, not by the byte, so the body's size alone bounds too
// little. An agent's conversation of 2,000 tool calls has some 25,000 members.
const MAX_VALUES = 1_000_000;
const MAX_CONTAINERS = 100_000;
const MAX_MEMBERS = 100_000;
/** The engine hashes and interns each name, which makes a long one far dearer than a long value. */
const MAX_NAME_BYTES = 2 * 2 ** 20;

export type Span = readonly [start: number, end: number];

/** A shorter string is decoded sooner than it is kept track of. */
const LONG_TEXT_BYTES = 64;
/** Past this many, only a larger string is kept track of, so that a body of many cannot stall a replica. */
const MANY_TEXTS = 10_000;
export const LARGE_TEXT_BYTES = 512;

/** What scans have come across. The limits hold for all scans that share these counts. */
export class ScanCounts {
  values = 0;
  containers = 0;
  members = 0;
  nameBytes = 0;

  /** `longTexts`, if given, collects the long string values that are valid, at any depth. */
  constructor(readonly longTexts?: { readonly owner: RequestBytes; readonly found: BodyText[] }) {}

  /** The limit that has been passed, in words, or ''. */
  get excess(): string {
    if (this.values > MAX_VALUES) return `more than ${MAX_VALUES} values`;
    if (this.members > MAX_MEMBERS) return `more than ${MAX_MEMBERS} members in objects`;
    if (this.nameBytes > MAX_NAME_BYTES) return 'more than 2 MB of member names';
    return this.containers > MAX_CONTAINERS ? `more than ${MAX_CONTAINERS} objects and lists` : '';
  }
}

/**
 * The spans of the members or items of the first object or list at or after `from`, or else the
 * limit that it breaks, in words. It does not validate: spans mean something only in well-formed JSON.
 */
export function childSpans(
  bytes: Buffer,
  from: number,
  maxChildren = Infinity,
  counts = new ScanCounts(),
): Span[] | string {
  const strings = new StringScanner(bytes);
  const spans: Span[] = [];
  let depth = 0;
  const { longTexts } = counts;
  let start = -1;
  let end = -1;
  let opening = from;
  for (let at = from; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte <= SPACE) continue;
    if (byte === COMMA && ++counts.values > MAX_VALUES) return `has ${counts.excess}`;
    const closes = byte === CLOSE_BRACE || byte === CLOSE_BRACKET;
    if (depth === 1 && (closes || byte === COMMA)) {
      if (start !== -1) spans.push([start, end]);
      if (spans.length > maxChildren) return `has more than ${maxChildren} fields`;
      if (closes) break;
      start = -1;
      continue;
    }
    if (depth === 1 && start === -1) start = at;
    if (byte === QUOTE) {
      opening = at;
      at = strings.closingQuote(at);
      const hasMany = (longTexts?.found.length ?? 0) >= MANY_TEXTS;
      const isLong = at - opening > (hasMany ? LARGE_TEXT_BYTES : LONG_TEXT_BYTES);
      if (longTexts && isLong && strings.isValid && endsValue(bytes, at + 1)) {
        const size = strings.sizeOf(opening + 1, at);
        longTexts.found.push(
          new BodyText(longTexts.owner, opening + 1, at, size.length, size.bytes),
        );
      }
    } else if (byte === COLON) {
      counts.nameBytes += end - opening;
      if (++counts.members > MAX_MEMBERS || counts.nameBytes > MAX_NAME_BYTES) {
        return `has ${counts.excess}`;
      }
    } else if (closes) {
      depth--;
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (++depth > MAX_DEPTH) return `is nested deeper than ${MAX_DEPTH} levels`;
      counts.values++;
      if (++counts.containers > MAX_CONTAINERS) return `has ${counts.excess}`;
    }
    end = at + 1;
  }
  return spans;
}

/** The index of the quote that closes a member's key, in well-formed JSON. */
export function endOfKey(bytes: Buffer, [start]: Span): number {
  let at = start + 1;
  while (bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at;
}

/** False after a key, and at the end of the bytes. */
export function endsValue(bytes: Buffer, from: number): boolean {
  let at = from;
  while ((bytes[at] ?? COLON) <= SPACE) at++;
  return (bytes[at] ?? COLON) !== COLON;
}
