import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  DELETE,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  SPACE,
} from './json-bytes.js';
import { LongText, type TextSink } from './long-text.js';

/** Past this, a socket write more costs less than a copy. */
const LARGE_PIECE_BYTES = 32 * 1024;
/** Up to this, a loop costs less than a call into Node. */
const SHORT_BYTES = 48;
const MOST_BYTES_A_UNIT = 3;

/** All writers share it, so each must finish before the next begins. */
const scratch = Buffer.allocUnsafeSlow(512 * 1024);

/**
 * Writes a body as bytes. `JSON.stringify` would decode each long text and escape it again, and leave
 * several copies of the prompt to the collector.
 */
export class BodyWriter implements TextSink {
  private readonly pieces: Buffer[] = [];
  private at = 0;

  /** As `JSON.stringify` does, for plain data and long texts. */
  json(value: unknown): this {
    if (typeof value === 'string' || value instanceof LongText) this.string(value);
    else if (Array.isArray(value)) this.list(value);
    else if (typeof value === 'object' && value !== null) this.object(value);
    else this.text(JSON.stringify(value ?? null));
    return this;
  }

  text(text: string): void {
    if (text.length >= LARGE_PIECE_BYTES) {
      this.addPiece(Buffer.from(text));
      return;
    }
    this.makeRoom(text.length * MOST_BYTES_A_UNIT);
    this.at += scratch.write(text, this.at);
  }

  escape(text: string): void {
    if (!this.addIfPlain(text)) this.text(JSON.stringify(text).slice(1, -1));
  }

  /** A large span is not copied, but sent from where it is. */
  copy(source: Buffer, start = 0, end = source.length): void {
    if (end - start >= LARGE_PIECE_BYTES) {
      this.addPiece(source.subarray(start, end));
      return;
    }
    this.makeRoom(end - start);
    this.at += source.copy(scratch, this.at, start, end);
  }

  /** One buffer if the body is small. Else a list, which its call must borrow from the request's bytes. */
  finish(): Buffer | Buffer[] {
    if (this.pieces.length === 0 && this.at < LARGE_PIECE_BYTES) return this.takeScratch();
    this.flush();
    return this.pieces;
  }

  /** The whole body in one buffer, which shares no bytes with a request. */
  toBuffer(): Buffer {
    if (this.pieces.length === 0) return this.takeScratch();
    this.flush();
    return Buffer.concat(this.pieces);
  }

  toString(): string {
    return this.pieces.join('') + scratch.toString('utf8', 0, this.at);
  }

  private string(text: string | LongText): void {
    this.byte(QUOTE);
    if (typeof text === 'string') this.escape(text);
    else text.writeTo(this);
    this.byte(QUOTE);
  }

  private list(items: readonly unknown[]): void {
    this.byte(OPEN_BRACKET);
    for (let index = 0; index < items.length; index++) {
      if (index > 0) this.byte(COMMA);
      this.json(items[index]);
    }
    this.byte(CLOSE_BRACKET);
  }

  private object(members: object): void {
    let isFirst = true;
    this.byte(OPEN_BRACE);
    for (const name in members) {
      const value = (members as Record<string, unknown>)[name];
      if (value === undefined) continue;
      if (!isFirst) this.byte(COMMA);
      isFirst = false;
      this.string(name);
      this.byte(COLON);
      this.json(value);
    }
    this.byte(CLOSE_BRACE);
  }

  /** False, and nothing is added, unless it is short, and all ASCII that needs no escape. */
  private addIfPlain(text: string): boolean {
    const { length } = text;
    if (length > SHORT_BYTES) return false;
    this.makeRoom(length);
    let { at } = this;
    for (let index = 0; index < length; index++) {
      // V8 has many kinds of string. Once it has seen five here, it would look `text.charCodeAt` up each time.
      const code = String.prototype.charCodeAt.call(text, index);
      if (code < SPACE || code > DELETE || code === QUOTE || code === BACKSLASH) return false;
      scratch[at++] = code;
    }
    this.at = at;
    return true;
  }

  private byte(byte: number): void {
    this.makeRoom(1);
    scratch[this.at++] = byte;
  }

  private makeRoom(bytes: number): void {
    if (this.at + bytes > scratch.length) this.flush();
  }

  private addPiece(piece: Buffer): void {
    this.flush();
    this.pieces.push(piece);
  }

  private flush(): void {
    if (this.at > 0) this.pieces.push(this.takeScratch());
  }

  /** A large one gets memory of its own, so that it can be freed. */
  private takeScratch(): Buffer {
    const { at } = this;
    const taken = at < LARGE_PIECE_BYTES ? Buffer.allocUnsafe(at) : Buffer.allocUnsafeSlow(at);
    scratch.copy(taken, 0, 0, at);
    this.at = 0;
    return taken;
  }
}
