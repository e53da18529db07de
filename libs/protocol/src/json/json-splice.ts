import { BodyWriter, CLOSE_BRACE, type JsonBody, type JsonObject } from '#core';
import { childSpans, endOfKey, type Span } from './json-scanner.js';
import { isList, isObject } from './json-values.js';

/**
 * The caller's bytes with some top-level members set, or removed by `undefined`. Everything else
 * is copied, not serialized again, and so are the objects that a changed list keeps.
 */
export function spliceBody(body: JsonBody, changes: JsonObject): Buffer | Buffer[] {
  const splice = new Splice(body.source.bytes);
  const isChanged = (key: string) =>
    Object.hasOwn(changes, key) && changes[key] !== body.value[key];
  const addChange = (key: string) => {
    const value = changes[key];
    if (value === undefined) return;
    splice.open(`"${key}":`);
    if (isList(value)) splice.addList(value, itemSpans(body, key));
    else splice.addValue(value);
  };
  for (const [key, span] of body.members) {
    if (isChanged(key)) addChange(key);
    else splice.addSpan(span);
  }
  for (const key in changes) if (!body.members.has(key)) addChange(key);
  return splice.finish();
}

/** A translated body as JSON. */
export function stringifyBody(members: JsonObject): Buffer | Buffer[] {
  return new BodyWriter().json(members).finish();
}

/** An object that is written from new values and from spans of the caller's bytes. */
class Splice {
  private readonly writer = new BodyWriter();
  /** What goes before the next member or item. */
  private lead = '{';
  /** Not yet written, since neighbours with only a comma between them are copied as one. */
  private run?: [start: number, end: number];

  constructor(private readonly bytes: Buffer) {}

  /** Begins a member or an item, whose value is to follow. */
  open(text = ''): void {
    this.write(this.lead + text);
    this.lead = '';
  }

  addValue(value: unknown): void {
    this.open();
    this.writer.json(value);
    this.lead = ',';
  }

  addSpan([start, end]: Span): void {
    if (this.run?.[1] === start - 1) {
      this.run[1] = end;
      return;
    }
    this.open();
    this.run = [start, end];
    this.lead = ',';
  }

  addList(items: readonly unknown[], known: Map<unknown, Span>): void {
    this.open('[');
    for (const item of items) {
      const span = known.get(item);
      if (span) this.addSpan(span);
      else this.addValue(item);
    }
    this.write(']');
    this.lead = ',';
  }

  finish(): Buffer | Buffer[] {
    const { run, bytes, lead } = this;
    // With the caller's own brace, a body that ends in its prompt needs no further write.
    const hasBrace = run && bytes[run[1]] === CLOSE_BRACE;
    if (hasBrace) run[1]++;
    this.write(hasBrace ? '' : lead === '{' ? '{}' : '}');
    return this.writer.finish();
  }

  private write(text: string): void {
    if (this.run) this.writer.copy(this.bytes, this.run[0], this.run[1]);
    this.run = undefined;
    if (text !== '') this.writer.text(text);
  }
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
