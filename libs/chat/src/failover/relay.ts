import type { AnswerEvent } from '#core';
import type { Frame } from '#protocol';
import { providerFault, type Failure } from '#providers';
import type { CallerStream } from '../http/caller-stream.js';
import type { Seam } from './seam.js';

/** No provider opens a stream with anything near this many events. */
const MOST_OPENING_FRAMES = 10_000;

/** Carries one attempt's frames to the caller. */
export interface Relay {
  /** This attempt's output has reached the caller. */
  readonly speaking: boolean;
  /** `hasOutput`: the frames hold real output, or the finish reason. */
  take(frames: readonly Frame[], hasOutput: boolean): Failure | undefined;
}

const isFinish = (event: AnswerEvent) => event.type === 'finish';

/** Holds a stream's opening events until real output, so that an earlier failure stays invisible. */
export class FirstRelay implements Relay {
  speaking = false;
  private opening: Frame[] = [];
  private finished = false;

  constructor(
    private readonly stream: CallerStream,
    private readonly passThrough: boolean,
    private readonly onSpeak: () => void,
  ) {}

  take(frames: readonly Frame[], hasOutput: boolean): Failure | undefined {
    if (this.speaking) {
      this.send(frames);
    } else if (hasOutput) {
      this.speaking = true;
      this.onSpeak();
      this.send(this.opening.splice(0).concat(frames));
    } else {
      this.opening = this.opening.concat(frames);
    }
    return this.opening.length > MOST_OPENING_FRAMES ? providerFault('endless opening') : undefined;
  }

  private send(frames: readonly Frame[]): void {
    let text = '';
    for (const frame of frames) {
      this.finished ||= frame.events.some(isFinish);
      if (this.finished) this.stream.holdBack(this.encode(frame));
      else text += this.encode(frame);
    }
    this.stream.send(text);
  }

  private encode(frame: Frame): string {
    const { writer } = this.stream;
    if (this.passThrough) return writer.relay(frame);
    let text = '';
    for (const event of frame.events) text += writer.write(event);
    return text;
  }
}

/** For the simple API, which shows only text: a call that fails while it thinks or calls a tool has not spoken. */
export class TextRelay implements Relay {
  speaking = false;

  constructor(
    private readonly stream: CallerStream,
    private readonly onSpeak: () => void,
  ) {}

  take(frames: readonly Frame[]): undefined {
    const text = frames.map((frame) => this.stream.writer.relay(frame)).join('');
    if (text !== '' && !this.speaking) {
      this.speaking = true;
      this.onSpeak();
    }
    this.stream.send(text);
  }
}

/** The model's words, not its health, are at fault. */
const DOES_NOT_JOIN: Failure = {
  result: 'api_error',
  cause: 'the resumed text does not join',
  retry: 'never',
  blame: false,
};

/** Holds a second stream until it has repeated the end of the first, and relays the rest as its sequel. */
export class SequelRelay implements Relay {
  /** From the first word on, since an answer is resumed only once, whether or not it joins. */
  speaking = false;
  text = '';

  constructor(
    private readonly stream: CallerStream,
    private readonly seam: Seam,
  ) {}

  take(frames: readonly Frame[]): Failure | undefined {
    let joined = '';
    for (const event of frames.flatMap((frame) => frame.events)) {
      if (event.type !== 'text' && event.type !== 'finish' && event.type !== 'refusal') continue;
      this.speaking = true;
      if (event.type === 'refusal') return DOES_NOT_JOIN;
      const text = event.type === 'text' ? this.seam.feed(event.text) : this.seam.finish();
      if (text === undefined) return DOES_NOT_JOIN;
      joined += text;
    }
    this.text += joined;
    if (joined !== '') this.stream.send(this.stream.writer.write({ type: 'text', text: joined }));
    return undefined;
  }
}
