import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import type { Frame, StreamReader } from '../codec.js';
import { readErrorBody } from '../error-body.js';
import type { ReplyParser } from './reply-parser.js';

export const MAX_EVENT_LENGTH = 16 * 1024 * 1024;
const MAX_STRAY_LENGTH = 64 * 1024;

export const NEVER_STREAMS: StreamReader = { read: () => [], flush: () => [] };

/** All that a reader needs of a parser. */
type FrameParser = Pick<ReplyParser, 'frame'>;

abstract class FrameReader implements StreamReader {
  private readonly decoder = new StringDecoder();
  private frames: Frame[] = [];
  private isFirstText = true;
  private partialLine = '';
  protected ended = false;

  constructor(private readonly parser: FrameParser) {}

  /** Whole lines only, since the SSE parser drops a garbled one without a word if it comes in parts. */
  protected abstract feed(lines: string): void;

  read(bytes: Buffer): Frame[] {
    if (this.ended) return [];
    let text = this.decoder.write(bytes);
    if (this.isFirstText && text !== '') {
      this.isFirstText = false;
      if (text.startsWith('\uFEFF')) text = text.slice(1);
    }
    const end = text.endsWith('\n')
      ? text.length
      : Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
    if (end > 0) {
      this.feed(this.partialLine + text.slice(0, end));
      this.partialLine = '';
    }
    this.partialLine += text.slice(end);
    if (this.partialLine.length > MAX_EVENT_LENGTH) this.giveUp();
    const frames = this.frames;
    this.frames = [];
    return frames;
  }

  flush(): Frame[] {
    // What cannot be read here was cut short, which the missing finish already says.
    return this.read(Buffer.from('\n\n')).filter((frame) => frame.end !== 'unreadable');
  }

  protected addFrame(data: string, name?: string): void {
    if (this.ended) return;
    if (data.length > MAX_EVENT_LENGTH) {
      this.giveUp();
      return;
    }
    const frame = this.parser.frame(data, name);
    this.frames.push(frame);
    this.ended = frame.end !== undefined;
  }

  protected giveUp(data = ''): void {
    if (!this.ended) this.frames.push({ events: [], data, end: 'unreadable' });
    this.ended = true;
  }
}

export class SseReader extends FrameReader {
  private sawEvent = false;
  /** What came instead of events: some servers answer a stream with a 200 and a plain body. */
  private stray = '';

  private readonly events = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent: ({ data, event }) => {
      this.sawEvent = true;
      if (data !== '') this.addFrame(data, event);
    },
    onError: ({ type, line = '' }) => {
      if (type === 'invalid-retry') return;
      this.stray += line;
      // Amid events, a line that is no field is a garbled one, and skipping it would lose text.
      const isHopeless = this.sawEvent || this.stray.length > MAX_STRAY_LENGTH;
      if (isHopeless || type === 'max-buffer-size-exceeded') this.giveUp();
    },
  });

  protected feed(lines: string): void {
    this.events.feed(lines);
  }

  override flush(): Frame[] {
    const wasEnded = this.ended;
    const frames = super.flush();
    if (wasEnded || this.sawEvent || this.stray === '') return frames;
    this.ended = true;
    const end = readErrorBody(this.stray) ? 'error' : 'unreadable';
    return [{ events: [], data: this.stray, end }];
  }
}

/** One JSON object a line. */
export class LineReader extends FrameReader {
  protected feed(lines: string): void {
    for (const line of lines.split('\n')) if (line.trim() !== '') this.addFrame(line.trim());
  }
}
