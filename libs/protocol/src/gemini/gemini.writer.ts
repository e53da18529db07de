import type { AnswerEvent, GatewayError } from '#core';
import { AnswerBuilder } from '../answer-builder.js';
import type { Frame, StreamWriter } from '../codec.js';
import { sseEvent } from '../stream/sse.js';
import { encodeError, encodeReply } from './gemini.reply.js';

const OPENING = 'data: {"candidates":[{"content":{"role":"model","parts":[{"text":';

/** Text goes out as it comes. A call can only be sent whole, so the calls wait for the last chunk. */
export class GeminiWriter implements StreamWriter {
  /** All but the text. */
  private readonly rest = new AnswerBuilder();
  private closing = '}]},"index":0}]}\n\n';
  private opened = false;
  private relayedFinish = false;

  constructor(private readonly showsThoughts: boolean) {}

  relay({ events, data }: Frame): string {
    for (const event of events) {
      if (event.type === 'start') this.write(event);
      this.relayedFinish ||= event.type === 'finish';
    }
    return sseEvent(data);
  }

  write(event: AnswerEvent): string {
    if (event.type === 'text' || event.type === 'refusal') {
      return OPENING + JSON.stringify(event.text) + this.closing;
    }
    this.rest.add(event);
    if (event.type === 'start' && !this.opened) {
      this.opened = true;
      const names = JSON.stringify({ modelVersion: event.model, responseId: event.id });
      this.closing = `}]},"index":0}],${names.slice(1)}\n\n`;
    }
    if (event.type !== 'reasoning' || !this.showsThoughts) return '';
    return `${OPENING}${JSON.stringify(event.text)},"thought":true${this.closing}`;
  }

  end(): string {
    return this.relayedFinish ? '' : sseEvent(encodeReply(this.rest.build(), []));
  }

  /** Bare, as Google sends it. The SDK inside Gemini CLI would take an event for one more chunk. */
  fail(error: GatewayError): string {
    return `${encodeError(error)}\n`;
  }

  /** That SDK also reads nothing past a comment. */
  heartbeat(): string {
    return '\n\n';
  }
}
