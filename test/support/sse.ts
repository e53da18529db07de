import { EventSourceParserStream } from 'eventsource-parser/stream';

export interface StreamEvent {
  /** The event's name, if it has one. */
  event?: string;
  /** The parsed JSON, or the text where it is not JSON, as in `[DONE]`. */
  data: ReturnType<typeof JSON.parse>;
}

/** A reply's events as they arrive. Leaving the loop early closes the connection. */
export async function* streamEvents(response: Response): AsyncGenerator<StreamEvent> {
  if (!response.headers.get('content-type')?.startsWith('text/event-stream') || !response.body) {
    throw new Error(`Expected a stream, but got ${response.status}: ${await response.text()}`);
  }
  const events = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  for await (const { event, data } of events) {
    yield { event, data: data.startsWith('{') ? JSON.parse(data) : data };
  }
}

/** All of a reply's events. */
export async function readEvents(response: Response): Promise<StreamEvent[]> {
  const events: StreamEvent[] = [];
  for await (const event of streamEvents(response)) events.push(event);
  return events;
}

/** The answer's text in a Chat Completions, Responses or Messages stream. */
export function streamedText(events: StreamEvent[]): string {
  const textOf = ({ data }: StreamEvent) =>
    data.type === 'response.output_text.delta'
      ? data.delta
      : (data.choices?.[0]?.delta?.content ?? data.delta?.text ?? '');
  return events.map(textOf).join('');
}
