import type { Answer, AnswerEvent, JsonObject } from '#core';
import { AnswerBuilder } from '../answer-builder.js';
import type { Frame } from '../codec.js';
import { asText, parseObject } from '../json/json-values.js';

/** Reads one reply of one dialect, streamed or whole, into neutral events. */
export abstract class ReplyParser {
  private events: AnswerEvent[] = [];
  private started = false;

  /** `modelName` stands in where a reply does not name its model. */
  constructor(private readonly modelName: string) {}

  /** Matches the commonest frame, a plain text delta, whole. Made by `textDeltaPattern`. */
  protected abstract readonly textDelta: RegExp;

  protected abstract readEvent(event: JsonObject): Frame['end'];

  protected abstract readWhole(reply: JsonObject): Frame['end'];

  frame(data: string, name?: string): Frame {
    const text = this.started ? this.matchText(data) : undefined;
    if (text !== undefined) return { events: [{ type: 'text', text }], name, data };

    const event = parseObject(data);
    const end = event ? guarded(() => this.readEvent(event)) : 'unreadable';
    const events = this.events;
    this.events = [];
    if (end === undefined || end === 'marker') return { events, name, data, end };
    return { events: events.filter(({ type }) => type === 'usage'), name, data, end };
  }

  /** Undefined unless the body is one finished answer. */
  answer(body: Buffer, keepBody: boolean): Answer | undefined {
    const reply = parseObject(body.toString());
    const end = reply ? guarded(() => this.readWhole(reply)) : 'unreadable';
    if (end === 'error' || end === 'unreadable') return undefined;
    const builder = new AnswerBuilder();
    for (const event of this.events) builder.add(event);
    if (!builder.finished) return undefined;
    return keepBody ? { ...builder.build(), body } : builder.build();
  }

  protected emit(event: AnswerEvent): void {
    this.events.push(event);
  }

  protected emitText(type: 'text' | 'reasoning' | 'refusal', text: unknown): void {
    if (typeof text === 'string' && text !== '') this.emit({ type, text });
  }

  protected emitStart({ id, model }: JsonObject): void {
    if (this.started) return;
    this.started = true;
    this.emit({ type: 'start', id: asText(id), model: asText(model) ?? this.modelName });
  }

  protected matchText(data: string): string | undefined {
    const text = data.length > MAX_MATCHED_LENGTH ? undefined : this.textDelta.exec(data)?.[1];
    return text?.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
  }
}

/** A pattern's backtracking stack grows with its input, and text deltas are short. */
const MAX_MATCHED_LENGTH = 4096;

const PLAIN = String.raw`[^"\\\x00-\x1f]`;
const ESCAPE = String.raw`\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})`;

/**
 * A pattern that only well-formed JSON matches, so that a match can stand in for `JSON.parse` at a
 * fraction of its cost. In `shape`, TEXT is the delta, STRING any plain string, COUNT a whole number.
 */
export function textDeltaPattern(...shape: string[]): RegExp {
  const source = shape
    .join('')
    .replaceAll('STRING', `"${PLAIN}*"`)
    .replaceAll('COUNT', String.raw`(?:0|[1-9]\d*)`)
    .replace('TEXT', `"(?!")(${PLAIN}*(?:${ESCAPE}${PLAIN}*)*)"`);
  return new RegExp(`^${source}$`);
}

/** Thrown by a parser at a reply that breaks its dialect's rules. */
export class UnreadableReply extends Error {}

function guarded(read: () => Frame['end']): Frame['end'] {
  try {
    return read();
  } catch (error) {
    // A RangeError is `JSON.stringify` meeting tool arguments nested thousands deep.
    if (error instanceof UnreadableReply || error instanceof RangeError) return 'unreadable';
    throw error;
  }
}

/** An allow-list has to see every call's name, so a call without one is no answer. */
export function toolName(name: unknown): string {
  const text = asText(name);
  if (text === undefined) throw new UnreadableReply();
  return text;
}
