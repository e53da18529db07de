import type { JsonObject } from '#core';
import type { Frame } from '../codec.js';
import { asCount, asList, asObject, isObject, parseObject } from '../json/json-values.js';
import { GrowingText } from '../stream/growing-text.js';

const CREATED = 'response.created';

/** A part of an item that has been opened and not closed. */
export interface OpenPart {
  /** Such as `output_text` or `summary_text`. */
  readonly type: unknown;
  /** The members that its events carry to say where they belong. */
  readonly place: JsonObject;
  readonly text: GrowingText;
  /** It has had the event with its whole text, so no more may be added to it. */
  isTextDone: boolean;
}

/**
 * The SDK raises unless `response.created` comes first: https://github.com/BerriAI/litellm/issues/9545
 * One can be made only where the first frame gives the response's id, which must not change.
 */
export function missingOpening({ name, data }: Frame): Frame | undefined {
  if (name === CREATED) return undefined;
  const { type, response } = asObject(parseObject(data));
  if (type === CREATED || !isObject(response)) return undefined;
  const opened = { ...response, status: 'in_progress', output: [] };
  return {
    events: [],
    data: JSON.stringify({ type: CREATED, response: opened, sequence_number: 0 }),
  };
}

/** Follows relayed frames, so that the stream can be carried on from wherever it breaks. */
export class RelayedStream {
  response?: JsonObject;
  readonly output: JsonObject[] = [];
  /** The item that is open, and what is closed of its content and of its summary. */
  item?: JsonObject;
  content: unknown[] = [];
  summary: unknown[] = [];
  part?: OpenPart;
  /** Counted, since a client may ask for deltas without one. */
  nextSequenceNumber = 0;
  private lastData = '';

  /** Once the stream has ended. Some servers leave the items out of their last event. */
  get finalResponse(): JsonObject {
    const response = asObject(parseObject(this.lastData)?.response);
    return asList(response.output).length > 0 ? response : { ...response, output: this.output };
  }

  /** Returns the event's type. */
  follow({ events, name, data, end }: Frame): unknown {
    this.lastData = data;
    this.nextSequenceNumber++;
    const last = events.at(-1);
    if (last?.type === 'text' || last?.type === 'reasoning') this.part?.text.add(last.text);
    if (name !== undefined && (end !== undefined || name.endsWith('.delta'))) return name;
    const event = asObject(parseObject(data));
    this.nextSequenceNumber = Math.max(this.nextSequenceNumber, asCount(event.sequence_number) + 1);
    this.followEvent(event);
    return name ?? event.type;
  }

  private followEvent(event: JsonObject): void {
    switch (event.type) {
      case CREATED:
        this.response = asObject(event.response);
        return;
      case 'response.output_item.added':
        this.item = asObject(event.item);
        this.content = [...asList(this.item.content)];
        this.summary = [];
        return;
      case 'response.content_part.added':
      case 'response.reasoning_summary_part.added': {
        const { item_id, output_index, content_index, summary_index, part } = event;
        const place = { item_id, output_index, content_index, summary_index };
        this.part = {
          type: asObject(part).type,
          place,
          text: new GrowingText(),
          isTextDone: false,
        };
        return;
      }
      case 'response.output_text.done':
      case 'response.reasoning_text.done':
      case 'response.reasoning_summary_text.done':
        if (this.part) this.part.isTextDone = true;
        return;
      case 'response.content_part.done':
      case 'response.reasoning_summary_part.done':
        (event.type === 'response.content_part.done' ? this.content : this.summary).push(
          event.part,
        );
        this.part = undefined;
        return;
      case 'response.output_item.done':
        this.output.push(asObject(event.item));
        this.item = undefined;
        this.part = undefined;
    }
  }
}
