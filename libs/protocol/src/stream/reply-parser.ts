import type { Model } from '#config';
import {
  unescapeJson,
  type Answer,
  type AnswerEvent,
  type JsonObject,
  type ToolIdentity,
  type Usage,
} from '#core';
import { AnswerBuilder } from '../answer-builder.js';
import { decodeCitation } from '../citations.js';
import type { Frame } from '../codec.js';
import { makeId } from '../ids.js';
import { asText, parseObject } from '../json/json-values.js';
import type { Quirks } from '../provider/quirks.js';
import { MAX_MATCHED_LENGTH } from './delta-pattern.js';
import { StreamedArguments } from './streamed-arguments.js';

/** What a parser must know of the call that it reads the reply to. */
export interface ReplyContext {
  readonly model: Model;
  readonly choices: number;
  readonly billed?: Quirks['billed'];
  /** The caller gets the events, and not the provider's own bytes. */
  readonly isTranslated?: boolean;
  /** The caller's tools, by the names of the functions that stand in for them. */
  readonly identities?: ReadonlyMap<string, ToolIdentity>;
}

/** Reads one reply of one dialect, streamed or whole, into neutral events. */
export abstract class ReplyParser {
  private events: AnswerEvent[] = [];
  private started = false;
  private callIds?: Set<string>;
  /** Set while reading a frame that begins a call, and does not name it. */
  protected opensCall = false;
  /** What was parsed has been changed, so the bytes that the caller gets must be written anew. */
  private isRepaired = false;
  private newest?: StreamedArguments;

  constructor(protected readonly context: ReplyContext) {}

  /** Matches the dialect's plain deltas, whole. Made by `deltaPattern`. */
  protected readonly delta?: RegExp;

  /** The one event that parsing the matched frame would give. Undefined has it parsed after all. */
  protected readMatch?(match: RegExpExecArray): AnswerEvent | undefined;

  protected abstract readEvent(event: JsonObject): Frame['end'];

  protected abstract readWhole(reply: JsonObject): Frame['end'];

  frame(data: string, name?: string): Frame {
    const match = this.started && data.length <= MAX_MATCHED_LENGTH && this.delta?.exec(data);
    const delta = match && this.readMatch?.(match);
    if (
      delta &&
      (delta.type !== 'tool_arguments' || this.takesArguments(delta.index, delta.json))
    ) {
      return { events: [delta], name, data };
    }

    const event = parseObject(data);
    let relayed = data;
    const end = guarded(() => {
      const read = event ? this.readEvent(event) : 'unreadable';
      if (this.isRepaired) relayed = JSON.stringify(event);
      return read;
    });
    const { events, opensCall } = this;
    this.events = [];
    this.opensCall = this.isRepaired = false;
    if (end === undefined || end === 'marker') {
      return { events, name, data: relayed, end, opensCall };
    }
    return { events: events.filter(({ type }) => type === 'usage'), name, data, end };
  }

  /** Undefined unless the body is one finished answer. */
  answer(body: Buffer, keepBody: boolean): Answer | undefined {
    const reply = parseObject(body.toString());
    let kept: Buffer | string = body;
    const end = guarded(() => {
      const read = reply ? this.readWhole(reply) : 'unreadable';
      if (this.isRepaired) kept = JSON.stringify(reply);
      return read;
    });
    if (end === 'error' || end === 'unreadable') return undefined;
    const builder = new AnswerBuilder();
    for (const event of this.events) builder.add(event);
    if (!builder.finished) return undefined;
    return keepBody ? { ...builder.build(), body: kept } : builder.build();
  }

  protected emit(event: AnswerEvent): void {
    const identity = event.type === 'tool_call' && this.context.identities?.get(event.name);
    this.events.push(identity ? { ...event, ...identity } : event);
  }

  protected emitText(type: 'text' | 'reasoning' | 'refusal', text: unknown): void {
    if (typeof text === 'string' && text !== '') this.emit({ type, text });
  }

  protected emitCall(index: number, id: unknown, identity: ToolIdentity): void {
    this.emit({ type: 'tool_call', index, id: this.callIdFor(asText(id)), ...identity });
    if (identity.kind === 'custom') this.emitArguments(index, '{"input":"');
  }

  /** False if there were none to emit. */
  protected emitArguments(index: number, text: unknown): boolean {
    const json = asText(text);
    if (json === undefined || !this.takesArguments(index, json)) return false;
    this.emit({ type: 'tool_arguments', index, json });
    return true;
  }

  /** For a dialect whose arguments come as text, which may be cut or doubled. Undefined follows no call. */
  protected followArguments(index: number | undefined): void {
    this.newest =
      index === undefined ? undefined : new StreamedArguments(index, this.context.isTranslated);
  }

  protected get isCallCut(): boolean {
    return this.newest?.isCut ?? false;
  }

  /** Sets a member of what was parsed, unless it has that value. */
  protected repair(wire: JsonObject, name: string, value: unknown): void {
    if (wire[name] === value) return;
    this.isRepaired = !this.context.isTranslated;
    Object.assign(wire, { [name]: value });
  }

  /** More of a custom tool's raw text, inside the arguments that `emitCall` opened. */
  protected emitCustomInput(index: number, text: unknown): void {
    this.emitArguments(index, JSON.stringify(asText(text) ?? '').slice(1, -1));
  }

  protected endCustomInput(index: number): void {
    this.emitArguments(index, '"}');
  }

  protected emitAnnotation(annotation: unknown, offset?: number): void {
    const citation = decodeCitation(annotation, offset);
    this.emit(citation ? { type: 'native', citation } : { type: 'native' });
  }

  /** `wire` is what `usage` was read from. */
  protected emitUsage(usage: Usage, wire: JsonObject): void {
    const billed = this.context.billed?.(wire);
    this.emit({ type: 'usage', usage: billed ? { ...usage, billed } : usage });
  }

  protected emitStart({ id, model }: JsonObject): void {
    if (this.started) return;
    this.started = true;
    this.emit({ type: 'start', id: asText(id), model: asText(model) ?? this.context.model.name });
  }

  private takesArguments(index: number, json: string): boolean {
    return this.newest?.index !== index || this.newest.add(json);
  }

  /** Some models give parallel calls one id: https://github.com/HKUDS/nanobot/issues/4473 */
  private callIdFor(given: string | undefined): string {
    if (given === undefined || this.callIds?.has(given)) return makeId('call_');
    if (this.context.isTranslated) (this.callIds ??= new Set()).add(given);
    return given;
  }
}

/** The event for what TEXT captured, if it did. */
export function textEvent(type: 'text' | 'reasoning', captured?: string): AnswerEvent | undefined {
  return captured === undefined ? undefined : { type, text: unescapeJson(captured) };
}

/** The same, if the call is one with a neutral form. */
export function argumentsEvent(index?: number, captured?: string): AnswerEvent | undefined {
  if (index === undefined || captured === undefined) return undefined;
  return { type: 'tool_arguments', index, json: unescapeJson(captured) };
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
