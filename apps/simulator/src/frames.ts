import type { Part } from './behaviour.js';
import { errorBody } from './openai/error-body.js';
import type { Failure } from './vendor.js';

/** A streamed reply, parted where faults and delays can fall. */
export class Frames {
  /** What comes ahead of any output. */
  opening = '';
  /** Each piece of output, with the events that lead up to it. */
  readonly chunks: string[] = [];
  /** The part of the answer that each of those is in. */
  readonly parts: Part[] = [];
  /** A sign of life that is no output. */
  ping = ': ping\n\n';
  /** What follows the last output, with the finish reason. */
  closing = '';
  /** What follows the finish reason and only says that the stream is over. */
  endMarker = '';
  /** Set where the events travel in a form other than their text. */
  binary?: { readonly type: string; readonly encode: (events: string) => Uint8Array };

  constructor(
    readonly format: 'sse' | 'ndjson',
    public errorEvent: (failure: Failure) => string,
  ) {}

  /** Adds an event that carries no output. */
  event(text: string): void {
    this.closing += text;
  }

  output(text: string, part: Part): void {
    this.parts.push(part);
    this.chunks.push(this.closing + text);
    this.closing = '';
  }
}

export const dataEvent = (data: object): string => `data: ${JSON.stringify(data)}\n\n`;

export const namedEvent = (type: string, fields: object = {}): string =>
  `event: ${type}\n${dataEvent({ type, ...fields })}`;

/** Splits a tool call's arguments mid-token, as providers do: in two at least, and a few characters each. */
export function fragments(json: string): string[] {
  const length = Math.min(8, Math.ceil(json.length / 2));
  return json.match(new RegExp(`.{1,${length}}`, 'gsu')) ?? [];
}

/** For the APIs whose events are plain `data`, and whose errors are OpenAI's. */
export function dataFrames(output: readonly object[], closing: readonly object[]): Frames {
  const frames = new Frames('sse', (failure) => dataEvent(errorBody(failure)));
  for (const event of output) frames.output(dataEvent(event), 'text');
  for (const event of closing) frames.event(dataEvent(event));
  frames.endMarker = 'data: [DONE]\n\n';
  return frames;
}
