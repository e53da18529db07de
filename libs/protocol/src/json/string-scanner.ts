import { isAscii } from 'node:buffer';
import { BACKSLASH, LETTER_U, QUOTE, SPACE } from '#core';

const TOP_BITS = 0x80808080 | 0;
const LOW_BITS = 0x01010101;
/** Up to this, counting costs less than a call into Node. */
const QUICKLY_COUNTED_BYTES = 512;

const byteTable = (valueOf: (character: string) => number) =>
  Int8Array.from({ length: 256 }, (_, byte) => valueOf(String.fromCharCode(byte)));

const IS_SHORT_ESCAPE = byteTable((character) => Number('"\\/bfnrt'.includes(character)));
const HEX_DIGIT = byteTable((character) =>
  /[\da-f]/i.test(character) ? parseInt(character, 16) : -1,
);

// What two bytes do inside a string. The last flag is also the shift from one half of an entry to the other.
const ENDS_ESCAPE = 1;
const STOPS = 2;
const IN_ESCAPE = 4;

function step(state: number, byte: number): number {
  if (state & IN_ESCAPE) return (state ^ IN_ESCAPE) | (IS_SHORT_ESCAPE[byte] ? ENDS_ESCAPE : STOPS);
  if (byte === BACKSLASH) return state | IN_ESCAPE;
  return byte === QUOTE || byte < SPACE ? state | STOPS : state;
}

/** The low half of an entry holds outside an escape, and the high half straight after a backslash. */
const PAIRS = new Uint8Array(2 ** 16).map((_, pair) => {
  const after = (state: number) => step(step(state, pair & 0xff), pair >> 8);
  return after(0) | (after(IN_ESCAPE) << IN_ESCAPE);
});

/** Finds the end of each JSON string in a body, and checks and measures it on the way, without decoding it. */
export class StringScanner {
  // These three tell of the string that was scanned last.
  isValid = true;
  /** How many more bytes its escapes take than the characters that they stand for. */
  private spareBytes = 0;
  /** How many more bytes those characters take than UTF-16 units. */
  private wideBytes = 0;

  private readonly words: DataView;

  constructor(private readonly bytes: Buffer) {
    this.words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** The index of the quote that closes the string opened at `start`, or the length if none does. */
  closingQuote(start: number): number {
    const { bytes, words } = this;
    this.isValid = true;
    this.spareBytes = this.wideBytes = 0;
    for (let at = start + 1; at < bytes.length;) {
      at = skipPlainText(words, at, bytes.length);
      const byte = bytes[at] ?? 0;
      if (byte === QUOTE) return at;
      if (byte !== BACKSLASH) {
        if (byte < SPACE) this.isValid = false;
        at++;
      } else if (IS_SHORT_ESCAPE[bytes[at + 1] ?? 0] === 1) {
        this.spareBytes++;
        at = this.skipShortEscapes(at + 2);
      } else {
        at += this.readUnicodeEscape(at);
      }
    }
    this.isValid = false;
    return bytes.length;
  }

  /** What the last string decodes to, given the span between its quotes. */
  sizeOf(start: number, end: number): { length: number; bytes: number } {
    const { spareBytes, wideBytes } = this;
    const length = this.unitsIn(start, end) - spareBytes - wideBytes;
    return { length, bytes: end - start - spareBytes };
  }

  /** The length in UTF-16 of a span of valid UTF-8. */
  unitsIn(start: number, end: number): number {
    const { bytes, words } = this;
    if (end - start > QUICKLY_COUNTED_BYTES && isAscii(bytes.subarray(start, end))) {
      return end - start;
    }
    let units = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) units += unitsOfWord(words.getInt32(at, true));
    // Filled up with bytes that begin no character.
    for (; at < end; at++) units += unitsOfWord((bytes[at] ?? 0) | 0x80808000);
    return units;
  }

  /**
   * Code has an escape every few bytes, and a branch on each would mostly be mispredicted. This goes
   * over them by a table, and stops a little ahead of anything else that is special.
   */
  private skipShortEscapes(from: number): number {
    const { words } = this;
    let [at, inEscape, escapes] = [from, 0, 0];
    for (const lastWord = this.bytes.length - 4; at <= lastWord; at += 4) {
      const word = words.getInt32(at, true);
      const first = (PAIRS[word & 0xffff] ?? 0) >> inEscape;
      const second = (PAIRS[word >>> 16] ?? 0) >> (first & IN_ESCAPE);
      if ((first | second) & STOPS) break;
      escapes += (first & ENDS_ESCAPE) + (second & ENDS_ESCAPE);
      inEscape = second & IN_ESCAPE;
    }
    this.spareBytes += escapes;
    return inEscape ? at - 1 : at;
  }

  /** Gives the count of bytes to step over. */
  private readUnicodeEscape(at: number): number {
    const { bytes } = this;
    let code = 0;
    for (let digit = 2; digit < 6; digit++) {
      code = (code << 4) | (HEX_DIGIT[bytes[at + digit] ?? 0] ?? -1);
    }
    if (bytes[at + 1] !== LETTER_U || code < 0) {
      this.isValid = false;
      return 1;
    }
    const isHalfAPair = code >> 11 === 0xd800 >> 11;
    const width = code < 0x80 ? 1 : code < 0x800 || isHalfAPair ? 2 : 3;
    this.spareBytes += 6 - width;
    this.wideBytes += width - 1;
    return 6;
  }
}

/** Stops at the next quote, backslash or control character, or within four bytes of the end. */
function skipPlainText(words: DataView, from: number, end: number): number {
  let at = from;
  let found = 0;
  while (at + 4 < end && (found = specialBytes(words.getInt32(at, true))) === 0) at += 4;
  return found === 0 ? at : at + ((31 - Math.clz32(found & -found)) >> 3);
}

/**
 * Sets the top bit of the first quote, backslash or control character among four bytes. Only a byte
 * that is too small borrows its way into its own top bit, and the first XOR moves the quote next to
 * the control characters.
 */
function specialBytes(word: number): number {
  const quoteOrControl = (word ^ 0x02020202) - 0x21212121;
  const backslash = (word ^ 0x5c5c5c5c) - LOW_BITS;
  return (quoteOrControl | backslash) & ~word & TOP_BITS;
}

/** One for each byte that begins a character, and one more if that character has four. */
function unitsOfWord(word: number): number {
  const begins = ((~word >>> 7) | (word >>> 6)) & LOW_BITS;
  const hasFour = ((word & (word << 1) & (word << 2) & (word << 3)) >>> 7) & LOW_BITS;
  return Math.imul(begins + hasFour, LOW_BITS) >>> 24;
}
