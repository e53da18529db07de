import type { JsonObject } from '#core';
import type { Frame } from '../codec.js';
import { asCount, asList, asObject, parseObject } from '../json/json-values.js';
import { GrowingText } from '../stream/growing-text.js';

/** Follows relayed frames, so that the stream can be carried on from wherever it breaks. */
export class RelayedStream {
  response?: JsonObject;
  readonly output: JsonObject[] = [];
  /** The item that is open, and the parts of it that are closed. */
  item?: JsonObject;
  parts: unknown[] = [];
  /** The text of the part that is open, if it is plain text. */
  text?: GrowingText;
  /** The part has had its `output_text.done`, so no more may be added to it. */
  isTextDone = false;
  private lastData = '';

  get nextSequenceNumber(): number {
    return asCount(parseObject(this.lastData)?.sequence_number) + 1;
  }

  /** Returns the event's type. */
  follow({ events, name, data, end }: Frame): unknown {
    this.lastData = data;
    if (name !== undefined && (end !== undefined || name.endsWith('.delta'))) {
      if (events[0]?.type === 'text') this.text?.add(events[0].text);
      return name;
    }
    const event = asObject(parseObject(data));
    switch (event.type) {
      case 'response.created':
        this.response = asObject(event.response);
        break;
      case 'response.output_item.added':
        this.item = asObject(event.item);
        this.parts = [...asList(this.item.content)];
        break;
      case 'response.content_part.added':
        this.text = asObject(event.part).type === 'output_text' ? new GrowingText() : undefined;
        this.isTextDone = false;
        break;
      case 'response.output_text.delta':
        if (typeof event.delta === 'string') this.text?.add(event.delta);
        break;
      case 'response.output_text.done':
        this.isTextDone = true;
        break;
      case 'response.content_part.done':
        this.parts.push(event.part);
        this.text = undefined;
        break;
      case 'response.output_item.done':
        this.output.push(asObject(event.item));
        this.item = undefined;
        this.text = undefined;
    }
    return name ?? event.type;
  }
}
