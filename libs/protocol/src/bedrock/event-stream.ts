// AWS's binary frames: https://smithy.io/2.0/aws/amazon-eventstream.html
import { createRequire } from 'node:module';
import type * as EventStreams from '@smithy/core/event-streams';
import type { Frame, StreamReader } from '../codec.js';
import { asText, parseObject } from '../json/json-values.js';
import { MAX_EVENT_LENGTH } from '../stream/frame-readers.js';
import type { ReplyParser } from '../stream/reply-parser.js';

const LENGTH_BYTES = 4;
const UNREADABLE: Frame = { events: [], data: '', end: 'unreadable' };

const EVENT_TYPE = /^\{\s*"type":\s*"(\w+)"/;

let codec: EventStreams.EventStreamCodec | undefined;

/** Loaded with the first stream, so that a gateway with no Bedrock provider never pays for it. */
function loadCodec(): EventStreams.EventStreamCodec {
  const library = createRequire(import.meta.url)(
    '@smithy/core/event-streams',
  ) as typeof EventStreams;
  return new library.EventStreamCodec(textOf, (text) => Buffer.from(text));
}

function textOf(bytes: Uint8Array | string): string {
  if (typeof bytes === 'string') return bytes;
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}

/** For Converse. The library's own splitter is asynchronous, so it is given one whole message at a time. */
export class EventStreamReader implements StreamReader {
  private pieces: Buffer[] = [];
  private length = 0;
  private needed = LENGTH_BYTES;
  private ended = false;

  constructor(protected readonly parser: ReplyParser) {}

  read(piece: Buffer): Frame[] {
    if (this.ended) return [];
    this.pieces.push(piece);
    if ((this.length += piece.length) < this.needed) return [];
    let bytes = this.pieces.length === 1 ? piece : Buffer.concat(this.pieces);
    const frames: Frame[] = [];
    for (;;) {
      this.needed = bytes.length < LENGTH_BYTES ? LENGTH_BYTES : bytes.readUInt32BE();
      if (bytes.length < this.needed && this.needed <= MAX_EVENT_LENGTH) break;
      const frame =
        this.needed > MAX_EVENT_LENGTH ? UNREADABLE : this.decode(bytes.subarray(0, this.needed));
      frames.push(frame);
      this.ended = frame.end !== undefined;
      if (this.ended) return frames;
      bytes = bytes.subarray(this.needed);
    }
    // A copy, since a view would keep the whole read alive.
    this.pieces = bytes.length > 0 ? [Buffer.from(bytes)] : [];
    this.length = bytes.length;
    return frames;
  }

  flush(): Frame[] {
    return [];
  }

  protected frameOf(payload: string, type: string | undefined): Frame {
    return this.parser.frame(payload, type);
  }

  private decode(bytes: Buffer): Frame {
    codec ??= loadCodec();
    let message;
    try {
      message = codec.decode(bytes);
    } catch {
      return UNREADABLE;
    }
    const { headers, body } = message;
    const header = (name: string) => asText(headers[name]?.value);
    if (header(':message-type') === 'event') {
      return this.frameOf(textOf(body), header(':event-type'));
    }
    const error = {
      type: header(':exception-type') ?? header(':error-code'),
      message: parseObject(textOf(body))?.message ?? header(':error-message'),
    };
    return { events: [], data: JSON.stringify({ error }), end: 'error' };
  }
}

/** For a model's own API, each of whose events comes in base64 inside a frame. */
export class InvokeReader extends EventStreamReader {
  protected override frameOf(payload: string): Frame {
    const data = Buffer.from(asText(parseObject(payload)?.bytes) ?? '', 'base64').toString();
    return this.parser.frame(data, EVENT_TYPE.exec(data)?.[1]);
  }
}
