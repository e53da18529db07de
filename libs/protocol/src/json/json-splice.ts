import type { JsonBody, JsonObject } from '#core';
import { childSpans, closingQuote, type Span } from './json-scanner.js';
import { isList, isObject } from './json-values.js';
import { stringifyAround } from './long-strings.js';

/** New text, or a span of the caller's bytes. */
type Piece = string | Span;

/** Past this, a few more socket writes cost less than one more copy. */
const LARGE_BODY_BYTES = 64 * 1024;
const MOST_SEPARATE_PIECES = 8;

/**
 * The caller's bytes with some top-level members set, or removed by `undefined`. Everything else
 * is copied, not serialized again, and so are the objects that a changed list keeps.
 */
export function spliceBody(body: JsonBody, changes: JsonObject): Buffer | Buffer[] {
  const pieces: Piece[] = ['{'];
  for (const [key, span] of body.members) {
    if (Object.hasOwn(changes, key) && changes[key] !== body.value[key]) continue;
    const previous = pieces.at(-1);
    // Neighbours with only a comma between them are copied as one.
    if (typeof previous === 'object' && previous[1] + 1 === span[0]) {
      pieces[pieces.length - 1] = [previous[0], span[1]];
    } else {
      if (pieces.length > 1) addText(pieces, ',');
      pieces.push(span);
    }
  }
  for (const key in changes) {
    const value = changes[key];
    if (value === undefined || value === body.value[key]) continue;
    addText(pieces, `${pieces.length > 1 || pieces[0] !== '{' ? ',' : ''}"${key}":`);
    if (isList(value)) addList(pieces, value, itemSpans(body, key));
    else addText(pieces, JSON.stringify(value));
  }
  addText(pieces, '}');
  return assemble(pieces, body.bytes);
}

/** A translated body as JSON, with the long strings that came from `source` copied out of it. */
export function stringifyBody(
  members: JsonObject,
  source: JsonBody | undefined,
): Buffer | Buffer[] | string {
  if (!source?.longStrings) return JSON.stringify(members);
  return assemble(stringifyAround(members, source.longStrings, source.bytes), source.bytes);
}

function assemble(pieces: readonly Piece[], bytes: Buffer): Buffer | Buffer[] {
  if (bytes.length < LARGE_BODY_BYTES || pieces.length > MOST_SEPARATE_PIECES) {
    return join(pieces, bytes);
  }
  return pieces.map((piece) =>
    typeof piece === 'string' ? Buffer.from(piece) : bytes.subarray(...piece),
  );
}

function addText(pieces: Piece[], text: string): void {
  const previous = pieces.at(-1);
  if (typeof previous === 'string') pieces[pieces.length - 1] = previous + text;
  else pieces.push(text);
}

function addList(pieces: Piece[], items: readonly unknown[], known: Map<unknown, Span>): void {
  addText(pieces, '[');
  for (const [index, item] of items.entries()) {
    if (index > 0) addText(pieces, ',');
    const span = known.get(item);
    if (span) pieces.push(span);
    else addText(pieces, JSON.stringify(item));
  }
  addText(pieces, ']');
}

function itemSpans({ value, bytes, members }: JsonBody, key: string): Map<unknown, Span> {
  const known = new Map<unknown, Span>();
  const items = value[key];
  const member = members.get(key);
  if (!member || !isList(items)) return known;
  const spans = childSpans(bytes, closingQuote(bytes, member[0]) + 1);
  if (typeof spans === 'string') return known;
  spans.forEach((span, index) => {
    if (isObject(items[index])) known.set(items[index], span);
  });
  return known;
}

function join(pieces: readonly Piece[], source: Buffer): Buffer {
  let length = 0;
  for (const piece of pieces) {
    length += typeof piece === 'string' ? Buffer.byteLength(piece) : piece[1] - piece[0];
  }
  const joined = Buffer.allocUnsafe(length);
  let at = 0;
  for (const piece of pieces) {
    at +=
      typeof piece === 'string'
        ? joined.write(piece, at)
        : source.copy(joined, at, piece[0], piece[1]);
  }
  return joined;
}
