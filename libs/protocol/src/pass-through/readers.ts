// Follow a stream only so far as to know that it began, that it is whole, and what it used.
import type { AnswerEvent, JsonObject, Usage } from '#core';
import type { Frame, StreamReader } from '../codec.js';
import { asText, isPresent, parseObject } from '../json/json-values.js';
import { MAX_EVENT_LENGTH, SseReader } from '../stream/frame-readers.js';

const OUTPUT: AnswerEvent = { type: 'native' };
const FINISH: AnswerEvent = { type: 'finish', reason: 'stop' };

export interface EventRules {
  /** How many answers the stream holds. Unset, one. */
  readonly answers?: number;
  /** `ends` counts the answers that the event completes. Undefined if it is not of this API. */
  read(event: JsonObject): { ends: number; text?: string; usage?: Usage } | undefined;
  /** For a model that ignores `stream`: its whole reply as events. */
  eventsOf?(reply: JsonObject): readonly JsonObject[];
}

export function readerOfEvents(rules: EventRules, contentType = ''): StreamReader {
  const parser = new EventParser(rules);
  if (!contentType.includes('application/json')) return new SseReader(parser);
  const chunks: Buffer[] = [];
  let length = 0;
  return {
    read(bytes) {
      chunks.push(bytes);
      length += bytes.length;
      return length > MAX_EVENT_LENGTH ? [{ events: [], data: '', end: 'unreadable' }] : [];
    },
    flush() {
      const events = rules.eventsOf?.(parseObject(Buffer.concat(chunks).toString()) ?? {}) ?? [];
      return events.map((event) => parser.frame(JSON.stringify(event)));
    },
  };
}

class EventParser {
  private unfinished: number;

  constructor(private readonly rules: EventRules) {
    this.unfinished = rules.answers ?? 1;
  }

  frame(data: string, name?: string): Frame {
    if (data === '[DONE]') return { events: [], data, end: 'marker' };
    const event = parseObject(data);
    if (isPresent(event?.error) || event?.type === 'error') {
      return { events: [], data, end: 'error' };
    }
    const read = event && this.rules.read(event);
    if (!read) return { events: [], data, end: 'unreadable' };
    const { ends, usage } = read;
    const text = asText(read.text);
    const events: AnswerEvent[] = text ? [OUTPUT, { type: 'text', text }] : [OUTPUT];
    this.unfinished -= ends;
    if (ends > 0 && this.unfinished <= 0) events.push(FINISH);
    if (usage) events.push({ type: 'usage', usage });
    return { events, name, data };
  }
}

/** Each frame has the audio's type for its name, and one byte in each character. */
export function readerOfAudio(contentType = 'application/octet-stream'): StreamReader {
  const name = /^(?:audio\/|application\/(?:octet-stream|ogg))[ -~]*$/i.exec(contentType)?.[0];
  let hasBegun = false;
  return {
    read(bytes) {
      // With no frame, the body is taken for an error.
      if (name === undefined || bytes.length === 0) return [];
      hasBegun = true;
      return [{ events: [OUTPUT], name, data: bytes.toString('latin1') }];
    },
    flush: () => (hasBegun ? [{ events: [FINISH], name, data: '' }] : []),
  };
}
