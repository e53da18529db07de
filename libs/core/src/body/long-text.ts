import { BACKSLASH, DELETE, LETTER_U, SPACE } from './json-bytes.js';
import type { RequestBytes } from './request-bytes.js';

/** Text from a request. `String(text)` reads either kind. */
export type Text = string | LongText;

/** Takes what stands between a string's quotes in JSON. */
export interface TextSink {
  /** Bytes that are JSON already. */
  copy(source: Buffer, start: number, end: number): void;
  escape(text: string): void;
}

const NOT_BLANK = /\S/;
/** Few texts open with more white space than this, so few are decoded whole to find a word. */
const LIKELY_INDENT = 24;

/**
 * A long string of a request, left in the caller's bytes. Nearly all of a large request is such
 * strings, and the gateway mostly just moves them to the provider's body. Decoding one and encoding
 * it again would cost more than the rest of the call. Reading one throws once the request has ended.
 */
export abstract class LongText {
  /** Of the decoded text, in UTF-16 units and in UTF-8. */
  abstract readonly length: number;
  abstract readonly bytes: number;

  abstract toString(): string;

  abstract writeTo(sink: TextSink): void;

  /** The first characters: `count` of them if they are ASCII, else fewer. */
  abstract opening(count: number): string;

  /** All but the first `count` characters, which must be ASCII and within the `opening`. */
  abstract slice(count: number): Text;

  get isBlank(): boolean {
    return !NOT_BLANK.test(this.opening(LIKELY_INDENT)) && !NOT_BLANK.test(this.toString());
  }

  toJSON(): string {
    return this.toString();
  }
}

/** One string of a body. `start` and `end` enclose what stands between its quotes, which must be valid. */
export class BodyText extends LongText {
  constructor(
    private readonly owner: RequestBytes,
    readonly start: number,
    readonly end: number,
    readonly length: number,
    readonly bytes: number,
  ) {
    super();
  }

  /** Most texts open with a visible ASCII character, and need no decoding at all. */
  override get isBlank(): boolean {
    const first = this.owner.bytes[this.start] ?? SPACE;
    return (first === SPACE || first === BACKSLASH || first > DELETE) && super.isBlank;
  }

  toString(): string {
    return unescapeJson(this.owner.bytes.toString('utf8', this.start, this.end));
  }

  writeTo(sink: TextSink): void {
    sink.copy(this.owner.bytes, this.start, this.end);
  }

  opening(count: number): string {
    return unescapeJson(this.owner.bytes.toString('utf8', this.start, this.offsetAfter(count)));
  }

  slice(count: number): LongText {
    const { owner, end, length, bytes } = this;
    return new BodyText(owner, this.offsetAfter(count), end, length - count, bytes - count);
  }

  /** The place after `count` bytes or escapes, or at the end of the character that it falls in. */
  private offsetAfter(count: number): number {
    const json = this.owner.bytes;
    let at = this.start;
    for (let left = count; left > 0 && at < this.end; left--) {
      if (json[at] !== BACKSLASH) at++;
      else at += json[at + 1] === LETTER_U ? 6 : 2;
    }
    while (((json[at] ?? 0) & 0xc0) === 0x80) at++;
    return at;
  }
}

class JoinedText extends LongText {
  readonly length: number = 0;
  readonly bytes: number = 0;

  constructor(private readonly texts: readonly Text[]) {
    super();
    for (const text of texts) {
      this.length += text.length;
      this.bytes += bytesOf(text);
    }
  }

  toString(): string {
    return this.texts.join('');
  }

  writeTo(sink: TextSink): void {
    for (const text of this.texts) {
      if (typeof text === 'string') sink.escape(text);
      else text.writeTo(sink);
    }
  }

  opening(count: number): string {
    const [first = ''] = this.texts;
    return typeof first === 'string' ? first.slice(0, count) : first.opening(count);
  }

  slice(count: number): Text {
    return joinTexts(this.texts.map((text, index) => (index === 0 ? text.slice(count) : text)));
  }
}

export function isText(value: unknown): value is Text {
  return typeof value === 'string' || value instanceof LongText;
}

/** A text that is empty, or all white space. */
export function isBlank(text: unknown): boolean {
  if (typeof text === 'string') return !NOT_BLANK.test(text);
  return text instanceof LongText && text.isBlank;
}

export function bytesOf(text: Text): number {
  return typeof text === 'string' ? Buffer.byteLength(text) : text.bytes;
}

/** `Array.join`, with no long text decoded. */
export function joinTexts(texts: readonly Text[], separator = ''): Text {
  if (texts.length <= 1) return texts[0] ?? '';
  if (texts.every((text) => typeof text === 'string')) return texts.join(separator);
  const all = texts.flatMap((text, index) => (index > 0 ? [separator, text] : [text]));
  return new JoinedText(all.filter((text) => text !== ''));
}

/** Decodes what stands between the quotes of a valid JSON string. */
export function unescapeJson(json: string): string {
  return json.includes('\\') ? (JSON.parse(`"${json}"`) as string) : json;
}
