import type {
  Answer,
  AnswerEvent,
  NativeOutput,
  AnswerPart,
  ReasoningSignature,
  Usage,
} from '#core';
import { GrowingText } from './stream/growing-text.js';

type Writable<T> = { -readonly [Key in keyof T]: T[Key] };
type Part = Writable<AnswerPart>;
type EventOf<Type> = Extract<AnswerEvent, { type: Type }>;

/** Gathers a stream's events into a whole answer. */
export class AnswerBuilder {
  private readonly gathered: Part[] = [];
  private readonly natives: NativeOutput[] = [];
  private calls?: Map<number, Extract<Part, { type: 'tool_call' }>>;
  /** The part that was last added to, which lacks its newest text until it is read. */
  private growing?: { readonly part: Part; readonly text: GrowingText };
  private start?: EventOf<'start'>;
  private finish?: EventOf<'finish'>;
  private totals?: Usage;
  /** Native output has come since the last text, and may not be whole. */
  endsInNative = false;

  get parts(): readonly AnswerPart[] {
    this.catchUp();
    return this.gathered;
  }

  get native(): readonly NativeOutput[] {
    return this.natives;
  }

  get usage(): Usage | undefined {
    return this.totals;
  }

  get finished(): boolean {
    return this.finish !== undefined;
  }

  add(event: AnswerEvent): void {
    switch (event.type) {
      case 'text':
      case 'reasoning':
      case 'refusal':
        this.addText(event.type, event.text);
        return;
      case 'signature':
        this.addSignature(event.signature);
        return;
      case 'tool_call':
        this.addCall(event);
        return;
      case 'tool_arguments': {
        const call = this.calls?.get(event.index);
        if (call) this.extend(call, event.json);
        return;
      }
      case 'native':
        this.endsInNative = true;
        // Streamed native output comes in many nameless pieces, and one says as much as all.
        if (event.tool !== undefined) this.natives.push({ tool: event.tool });
        else if (event.citation) this.natives.push({ citation: event.citation });
        else if (this.natives.length === 0) this.natives.push({});
        return;
      case 'start':
        this.start ??= event;
        return;
      case 'finish':
        this.finish = event;
        return;
      case 'usage':
        this.totals = event.usage;
    }
  }

  /** The answer so far. Only `finished` tells whether it is whole. */
  build(): Answer {
    const cut = this.finish?.reason === 'length' ? this.parts.at(-1) : undefined;
    return {
      id: this.start?.id,
      model: this.start?.model ?? '',
      parts: this.parts.map((part) =>
        part.type === 'tool_call' && part.arguments === '' && part !== cut
          ? { ...part, arguments: '{}' }
          : part,
      ),
      native: this.natives,
      finish: this.finish?.reason ?? 'stop',
      stopSequence: this.finish?.stopSequence,
      usage: this.totals,
    };
  }

  private addText(type: 'text' | 'reasoning' | 'refusal', text: string): void {
    this.endsInNative = false;
    const last = this.gathered[this.gathered.length - 1];
    if (last?.type === type && !(last.type === 'reasoning' && last.signature)) {
      this.extend(last, text);
    } else this.gathered.push({ type, text });
  }

  private extend(part: Part, piece: string): void {
    if (this.growing?.part !== part) {
      this.catchUp();
      const soFar = part.type === 'tool_call' ? part.arguments : part.text;
      this.growing = { part, text: new GrowingText(soFar) };
    }
    this.growing.text.add(piece);
  }

  private catchUp(): void {
    if (!this.growing) return;
    const { part, text } = this.growing;
    if (part.type === 'tool_call') part.arguments = text.toString();
    else part.text = text.toString();
  }

  private addSignature(signature: ReasoningSignature): void {
    const last = this.gathered.at(-1);
    if (last?.type === 'reasoning' && !last.signature && !signature.redacted) {
      last.signature = signature;
    } else this.gathered.push({ type: 'reasoning', text: '', signature });
  }

  private addCall({ index, ...named }: EventOf<'tool_call'>): void {
    const call = { ...named, arguments: '' };
    (this.calls ??= new Map()).set(index, call);
    this.gathered.push(call);
  }
}

/** A whole answer as the events of a stream. */
export function eventsOf(answer: Answer): AnswerEvent[] {
  const events: AnswerEvent[] = [{ type: 'start', id: answer.id, model: answer.model }];
  let index = 0;
  for (const part of answer.parts) {
    if (part.type === 'tool_call') {
      const { arguments: json, ...call } = part;
      events.push({ ...call, index }, { type: 'tool_arguments', index: index++, json });
      continue;
    }
    if (part.text !== '') events.push({ type: part.type, text: part.text });
    if (part.type === 'reasoning' && part.signature) {
      events.push({ type: 'signature', signature: part.signature });
    }
  }
  for (const native of answer.native) events.push({ type: 'native', ...native });
  events.push({ type: 'finish', reason: answer.finish, stopSequence: answer.stopSequence });
  if (answer.usage) events.push({ type: 'usage', usage: answer.usage });
  return events;
}
