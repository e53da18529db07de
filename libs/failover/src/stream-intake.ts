import { isConversation, isOutput, type AnswerEvent, type Exchange, type OutputPart } from '#core';
import { AnswerBuilder, type Frame } from '#protocol';
import type { Stage } from './call-timeouts.js';
import type { Clock, Timer } from './clock.js';

/** What came of one network read. */
export interface Intake {
  /** The frames that go on to the caller now. */
  readonly ready: Frame[];
  /** Those hold output, or the finish reason. */
  isReadyOutput: boolean;
  /** So does the read, whether or not that is held. */
  hasOutput: boolean;
  /** How much more is kept of the stream. */
  bytes: number;
}

const emptyIntake = (): Intake => ({ ready: [], isReadyOutput: false, hasOutput: false, bytes: 0 });

/**
 * Takes one stream's frames in, and holds them back from its first tool call to its finish reason.
 * A caller that has seen none of a call can be given another model's instead.
 */
export class StreamIntake {
  /** All that has been passed on. */
  readonly passed = new AnswerBuilder();
  /** What the latest output was. Unset until there is some. */
  stage?: Stage;
  /** A tool call has begun, so whatever text came before it is whole. */
  hasCall = false;
  private held?: Frame[];
  private timer?: Timer;
  private readonly nativeTools: readonly string[];

  /** `onOverdue` gets the frames that have waited for as long as the route allows. */
  constructor(
    private readonly exchange: Exchange,
    private readonly clock: Clock,
    private readonly onOverdue: (overdue: Intake) => void,
  ) {
    const chat = isConversation(exchange.request) ? exchange.request : undefined;
    this.nativeTools = chat?.nativeTools ?? [];
    // A summary is of no use until it is whole.
    if (chat?.compacts) this.held = [];
  }

  /** All that the provider has said, which it bills for. */
  get parts(): readonly OutputPart[] {
    if (!this.held) return this.passed.parts;
    const held = new AnswerBuilder();
    for (const { events } of this.held) for (const event of events) held.add(event);
    return [...this.passed.parts, ...held.parts];
  }

  take(frames: readonly Frame[]): Intake {
    const taken = emptyIntake();
    for (const frame of frames) {
      if (frame.opensCall) this.noteCall();
      let isFinish = false;
      for (const event of frame.events) {
        isFinish ||= event.type === 'finish';
        if (isOutput(event)) this.follow(event, taken);
      }
      if (this.held && !isFinish) {
        this.held.push(frame);
        taken.bytes += frame.data.length;
        continue;
      }
      if (this.held) this.release(taken);
      this.pass(frame, taken);
    }
    taken.hasOutput ||= taken.isReadyOutput;
    return taken;
  }

  stop(): void {
    this.timer?.close();
  }

  private follow(event: AnswerEvent, taken: Intake): void {
    taken.hasOutput = true;
    if (event.type === 'tool_call' || (event.type === 'native' && event.tool !== undefined)) {
      // A hosted tool's work is as silent as a long argument.
      this.stage = 'tool_call';
      if (event.type === 'tool_call' || this.nativeTools.includes(event.tool ?? '')) {
        this.noteCall();
      }
      return;
    }
    if (event.type === 'tool_arguments') taken.bytes += event.json.length;
    else if ('text' in event) taken.bytes += event.text.length;
    else if (event.type === 'native' && event.citation) {
      taken.bytes += event.citation.url.length + event.citation.title.length;
    }
    if (event.type === 'text') this.stage = 'text';
    else this.stage ??= 'reasoning';
  }

  private noteCall(): void {
    const { holdToolCallsMs } = this.exchange.route;
    if (this.hasCall) return;
    this.hasCall = true;
    // After the finish reason, nothing would release it.
    if (this.held || holdToolCallsMs === 0 || this.passed.finished) return;
    this.held = [];
    this.timer = this.clock.after(holdToolCallsMs, () => {
      const overdue = emptyIntake();
      this.release(overdue);
      this.onOverdue(overdue);
    });
  }

  private release(taken: Intake): void {
    for (const frame of this.held ?? []) this.pass(frame, taken);
    this.held = undefined;
    this.stop();
  }

  private pass(frame: Frame, taken: Intake): void {
    taken.ready.push(frame);
    for (const event of frame.events) {
      this.passed.add(event);
      taken.isReadyOutput ||= isOutput(event) || event.type === 'finish';
    }
  }
}
