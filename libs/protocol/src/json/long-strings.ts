// Nearly all of a large request is a few long strings, and translation only moves them about. Each
// is therefore parsed by itself and remembered with its place in the caller's bytes, from where it
// is copied into the provider's body. Serializing it again would cost more than the rest of the call.
import { randomUUID } from 'node:crypto';
import type { JsonObject, LongString } from '#core';
import { LONG_STRING_BYTES, QUOTE, SPACE, type Span } from './json-scanner.js';

/** Stands in for a long string. No caller can know it, so no caller's text is taken for one. */
const MARK = `${randomUUID()}:`;
// eslint-disable-next-line no-control-regex -- these are what JSON forbids in a string
const CONTROL_CHARACTER = /[\0-\x1f]/;
const DATA_URL_START = /^data:[\w/+.-]{1,64};base64,/;
/** Telling equally long strings apart means comparing them, so only this many are looked at. */
const MOST_OF_ONE_LENGTH = 8;

/** V8 gets fresh pages from the system for each string over 128 KB, at more cost than parsing it. */
const SEGMENT_BYTES = 60_000;

type Encoding = 'latin1' | 'utf8';

/** The JSON text with a mark in the place of each of the strings. */
export function withoutLongStrings(
  bytes: Buffer,
  spans: readonly Span[],
  encoding: Encoding,
): string {
  let [text, at] = ['', 0];
  spans.forEach(([start, end], index) => {
    text += `${bytes.toString(encoding, at, start)}"${MARK}${index}"`;
    at = end;
  });
  return text + bytes.toString(encoding, at);
}

/** Puts the strings into the parsed `value`, over their marks. Throws if one is not valid JSON. */
export function restoreLongStrings(
  value: JsonObject,
  bytes: Buffer,
  spans: readonly Span[],
  encoding: Encoding,
): LongString[] {
  const strings = spans.map((span) => parseString(bytes, span, encoding));
  replaceMarks(value, strings);
  return strings;
}

/** It is cut only at a space, which is never inside an escape or a character. */
function parseString(source: Buffer, [start, end]: Span, encoding: Encoding): LongString {
  const parsed = { text: '', bytes: 0, span: [start + 1, end - 1] as const };
  for (let rest = source.subarray(start, end); rest.length > 1;) {
    const space = rest.indexOf(SPACE, SEGMENT_BYTES);
    const closing = space === -1 ? rest.length - 1 : space;
    const quoted = withQuotes(rest.subarray(0, closing + 1), encoding);
    const isLiteral = !quoted.includes('\\') && !CONTROL_CHARACTER.test(quoted);
    const segment = isLiteral ? quoted.slice(1, -1) : (JSON.parse(quoted) as string);
    const gap = space === -1 ? '' : ' ';
    parsed.text += segment + gap;
    parsed.bytes += (isLiteral ? closing - 1 : Buffer.byteLength(segment)) + gap.length;
    rest = rest.subarray(closing);
  }
  return parsed;
}

/** Both ends are made quotes for a moment, since adding quotes to the text would copy it again. */
function withQuotes(segment: Buffer, encoding: Encoding): string {
  const last = segment.length - 1;
  const ends = [segment.readUInt8(0), segment.readUInt8(last)] as const;
  segment[0] = segment[last] = QUOTE;
  const text = segment.toString(encoding);
  [segment[0], segment[last]] = ends;
  return text;
}

/** `Buffer.byteLength`, which for a string of several segments would first join them in one piece. */
export function byteCounter(strings: readonly LongString[]): (text: string) => number {
  const byLength = new Map(strings.map((string) => [string.text.length, string]));
  return (text) => {
    const known = byLength.get(text.length);
    return known?.text === text ? known.bytes : Buffer.byteLength(text);
  };
}

function replaceMarks(container: Record<string, unknown>, strings: readonly LongString[]): void {
  for (const key of Array.isArray(container) ? container.keys() : Object.keys(container)) {
    const value = container[key];
    if (typeof value === 'object' && value !== null) {
      replaceMarks(value as Record<string, unknown>, strings);
    } else if (typeof value === 'string' && value.startsWith(MARK)) {
      container[key] = strings[Number(value.slice(MARK.length))]?.text;
    }
  }
}

/** `JSON.stringify`, as new text with spans of the caller's bytes in between. */
export function stringifyAround(
  value: JsonObject,
  strings: readonly LongString[],
  bytes: Buffer,
): (string | Span)[] {
  const byLength = indexByLength(strings, bytes);
  const spans: Span[] = [];
  const text = JSON.stringify(value, (_key, member: unknown) => {
    if (typeof member !== 'string' || member.length < LONG_STRING_BYTES / 4) return member;
    const start = dataUrlStart(member);
    const payload = member.slice(start.length);
    const known = byLength.get(payload.length)?.find(({ text }) => text === payload);
    if (!known) return member;
    spans.push(known.span);
    return start + MARK;
  });
  return text
    .split(MARK)
    .flatMap((piece, index) => (spans[index] ? [piece, spans[index]] : [piece]));
}

type Known = Pick<LongString, 'text' | 'span'>;

/** An image is known by its data alone, since one dialect wraps that in a URL and another does not. */
function indexByLength(strings: readonly LongString[], bytes: Buffer): Map<number, Known[]> {
  const byLength = new Map<number, Known[]>();
  for (const { text, span } of strings) {
    const start = dataUrlStart(text);
    const from = span[0] + start.length;
    // A caller may have escaped the slash of "image/png", and then the data begins elsewhere.
    if (bytes.toString('latin1', span[0], from) !== start) continue;
    const alike = byLength.get(text.length - start.length) ?? [];
    if (alike.length < MOST_OF_ONE_LENGTH) {
      alike.push({ text: text.slice(start.length), span: [from, span[1]] });
    }
    byLength.set(text.length - start.length, alike);
  }
  return byLength;
}

function dataUrlStart(text: string): string {
  return DATA_URL_START.exec(text)?.[0] ?? '';
}
