const MAX_DEPTH = 128;
/** Parsed, each takes some thirty times its two bytes, so the body's size alone bounds too little. */
const MAX_CONTAINERS = 500_000;

export type Span = readonly [start: number, end: number];

export const QUOTE = 0x22;
const COMMA = 0x2c;
export const SPACE = 0x20;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

export const LONG_STRING_BYTES = 1024;

/** A native search costs about as much to start as looking at this many bytes. */
const SHORT_STRING_BYTES = 32;

/** Text that has just had an escaped quote is likely to have another within this many bytes. */
const NEARBY_BYTES = 256;

/** The index of the quote that closes the string opened at `start`, or the length if none does. */
export function closingQuote(bytes: Buffer, start: number): number {
  let at = start + 1;
  for (const limit = Math.min(at + SHORT_STRING_BYTES, bytes.length); at < limit;) {
    if (bytes[at] === QUOTE) return at;
    at += bytes[at] === BACKSLASH ? 2 : 1;
  }
  let words: DataView | undefined;
  for (;;) {
    const quote = words ? nearbyQuote(bytes, words, at) : bytes.indexOf(QUOTE, at);
    if (quote === -1) return bytes.length;
    let before = quote;
    while (before > at && bytes[before - 1] === BACKSLASH) before--;
    if ((quote - before) % 2 === 0) return quote;
    at = quote + 1;
    words ??= new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }
}

/** `indexOf`, but four bytes at a time for a while before it pays for a native search. */
function nearbyQuote(bytes: Buffer, words: DataView, from: number): number {
  const limit = Math.min(from + NEARBY_BYTES, bytes.length - 3);
  let at = from;
  for (; at < limit; at += 4) {
    // A quote's byte becomes zero, and only a zero byte borrows its way into its own top bit.
    const word = words.getInt32(at, true) ^ 0x22222222;
    const zeros = (word - 0x01010101) & ~word & 0x80808080;
    if (zeros !== 0) return at + ((31 - Math.clz32(zeros & -zeros)) >> 3);
  }
  return bytes.indexOf(QUOTE, at);
}

/**
 * The spans of the members or items of the first object or list at or after `from`, or else the
 * limit that it breaks, in words. It does not validate: spans mean something only in well-formed JSON.
 * The spans of long string values, at any depth and with their quotes, are added to `longStrings`.
 */
export function childSpans(
  bytes: Buffer,
  from: number,
  maxChildren = Infinity,
  longStrings?: Span[],
): Span[] | string {
  const spans: Span[] = [];
  let depth = 0;
  let containers = 0;
  let start = -1;
  let end = -1;
  for (let at = from; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte <= SPACE) continue;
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
      const opening = at;
      at = closingQuote(bytes, at);
      if (at - opening > LONG_STRING_BYTES && endsValue(bytes, at + 1)) {
        longStrings?.push([opening, at + 1]);
      }
    } else if (closes) {
      depth--;
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (++depth > MAX_DEPTH) return `is nested deeper than ${MAX_DEPTH} levels`;
      if (++containers > MAX_CONTAINERS) return `has more than ${MAX_CONTAINERS} objects and lists`;
    }
    end = at + 1;
  }
  return spans;
}

/** False after a key, and at the end of the bytes. */
function endsValue(bytes: Buffer, from: number): boolean {
  let at = from;
  while ((bytes[at] ?? COLON) <= SPACE) at++;
  return (bytes[at] ?? COLON) !== COLON;
}
