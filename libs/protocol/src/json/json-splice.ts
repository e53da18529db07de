import { stringifyInPieces, type JsonBody, type JsonObject, type JsonPiece } from '#core';
import { childSpans, endOfKey, type Span } from './json-scanner.js';
import { isList, isObject } from './json-values.js';

/** New text, or a span of the caller's bytes. */
type Piece = JsonPiece | Span;

const CLOSING_BRACE = 0x7d;

/** Past this, a socket write more costs less than a copy. */
const LARGE_PIECE_BYTES = 32 * 1024;

/**
 * The caller's bytes with some top-level members set, or removed by `undefined`. Everything else
 * is copied, not serialized again, and so are the objects that a changed list keeps.
 */
export function spliceBody(body: JsonBody, changes: JsonObject): Buffer | Buffer[] {
  const pieces: Piece[] = ['{'];
  const { bytes } = body.source;
  const isChanged = (key: string) =>
    Object.hasOwn(changes, key) && changes[key] !== body.value[key];
  const isOpening = () => pieces.length === 1 && pieces[0] === '{';
  const addChange = (key: string) => {
    const value = changes[key];
    if (value === undefined) return;
    addText(pieces, `${isOpening() ? '' : ','}"${key}":`);
    if (isList(value)) addList(pieces, value, itemSpans(body, key));
    else addValue(pieces, value);
  };
  for (const [key, span] of body.members) {
    if (isChanged(key)) addChange(key);
    else addSpan(pieces, span, !isOpening());
  }
  for (const key in changes) if (!body.members.has(key)) addChange(key);
  // With the caller's own brace, a body that ends in its prompt needs no further write.
  const last = pieces.at(-1);
  if (isSpan(last) && bytes[last[1]] === CLOSING_BRACE) {
    pieces[pieces.length - 1] = [last[0], last[1] + 1];
  } else addText(pieces, '}');
  return assemble(pieces.map((piece) => (isSpan(piece) ? bytes.subarray(...piece) : piece)));
}

/** A translated body as JSON. */
export function stringifyBody(members: JsonObject): Buffer | Buffer[] | string {
  const pieces = stringifyInPieces(members);
  return pieces.length === 1 && pieces[0] ? pieces[0] : assemble(pieces);
}

function isSpan(piece: Piece | undefined): piece is Span {
  return Array.isArray(piece);
}

function addText(pieces: Piece[], text: string): void {
  const previous = pieces.at(-1);
  if (typeof previous === 'string') pieces[pieces.length - 1] = previous + text;
  else pieces.push(text);
}

/** Neighbours with only a comma between them are copied as one. */
function addSpan(pieces: Piece[], span: Span, afterComma: boolean): void {
  const previous = pieces.at(-1);
  if (isSpan(previous) && previous[1] + 1 === span[0]) {
    pieces[pieces.length - 1] = [previous[0], span[1]];
    return;
  }
  if (afterComma) addText(pieces, ',');
  pieces.push(span);
}

function addValue(pieces: Piece[], value: unknown): void {
  for (const piece of stringifyInPieces(value)) {
    if (typeof piece === 'string') addText(pieces, piece);
    else pieces.push(piece);
  }
}

function addList(pieces: Piece[], items: readonly unknown[], known: Map<unknown, Span>): void {
  addText(pieces, '[');
  for (const [index, item] of items.entries()) {
    const span = known.get(item);
    if (span) {
      addSpan(pieces, span, index > 0);
      continue;
    }
    if (index > 0) addText(pieces, ',');
    addValue(pieces, item);
  }
  addText(pieces, ']');
}

function itemSpans({ value, source, members }: JsonBody, key: string): Map<unknown, Span> {
  const known = new Map<unknown, Span>();
  const items = value[key];
  const member = members.get(key);
  if (!member || !isList(items)) return known;
  const { bytes } = source;
  const spans = childSpans(bytes, endOfKey(bytes, member) + 1);
  if (typeof spans === 'string') return known;
  spans.forEach((span, index) => {
    if (isObject(items[index])) known.set(items[index], span);
  });
  return known;
}

/** Large pieces are sent from where they are, and each run of others is joined. */
export function assemble(pieces: readonly JsonPiece[]): Buffer | Buffer[] {
  if (!pieces.some(isLarge)) {
    const whole = join(pieces);
    return isLarge(whole) ? [whole] : whole;
  }
  const buffers: Buffer[] = [];
  let run: JsonPiece[] = [];
  for (const piece of pieces) {
    if (!isLarge(piece)) {
      run.push(piece);
      continue;
    }
    buffers.push(join(run), piece as Buffer);
    run = [];
  }
  return run.length > 0 ? [...buffers, join(run)] : buffers;
}

function isLarge(piece: JsonPiece): boolean {
  return typeof piece !== 'string' && piece.length >= LARGE_PIECE_BYTES;
}

function join(pieces: readonly JsonPiece[]): Buffer {
  let length = 0;
  for (const piece of pieces) length += Buffer.byteLength(piece);
  const joined =
    length < LARGE_PIECE_BYTES ? Buffer.allocUnsafe(length) : Buffer.allocUnsafeSlow(length);
  let at = 0;
  for (const piece of pieces) {
    if (typeof piece === 'string') {
      at += joined.write(piece, at);
    } else {
      joined.set(piece, at);
      at += piece.length;
    }
  }
  return joined;
}
