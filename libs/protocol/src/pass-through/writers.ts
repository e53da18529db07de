// These streams have no neutral form, so nothing but the provider's own frames is ever written.
import type { GatewayError } from '#core';
import { encodeChatError } from '../chat/chat.error.js';
import type { Frame, StreamWriter } from '../codec.js';
import { SSE_COMMENT, sseEvent } from '../stream/sse.js';

const nothing = () => '';

export class EventWriter implements StreamWriter {
  private isFinished = false;
  readonly write = nothing;
  readonly end = nothing;

  /** `isUnasked` tells a frame that came only because the gateway asked for it. */
  constructor(private readonly isUnasked?: (frame: Frame) => boolean) {}

  relay(frame: Frame): string {
    this.isFinished ||= frame.events.some(({ type }) => type === 'finish');
    // A marker with no finish before it would pass a cut answer off as whole.
    if ((frame.end === 'marker' && !this.isFinished) || this.isUnasked?.(frame)) return '';
    return sseEvent(frame.data, frame.name);
  }

  fail(error: GatewayError): string {
    return sseEvent(encodeChatError(error));
  }

  heartbeat(): string {
    return SSE_COMMENT;
  }
}

export class AudioWriter implements StreamWriter {
  binaryType = 'application/octet-stream';
  readonly write = nothing;
  readonly end = nothing;
  readonly fail = nothing;
  readonly heartbeat = nothing;

  relay({ name, data }: Frame): string {
    this.binaryType = name ?? this.binaryType;
    return data;
  }
}
