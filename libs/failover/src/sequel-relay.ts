import { textOf, type AnswerEvent, type ChatRequest } from '#core';
import type { Frame } from '#protocol';
import type { Failure } from '#providers';
import type { OutputStream } from './collaborators.js';
import { meetsFormat } from './format-check.js';
import { Overlap } from './overlap.js';
import type { Relay } from './relay.js';
import type { PartialAnswer } from './task.js';

const ENDS_A_SENTENCE = /[.!?:。！？：\n]\s*$/;
/** Long enough to hold a sentence's last mark and the white space after it. */
const ENDING_LENGTH = 16;

/** The model is healthy, so these do not count on its breaker. */
const failure = (cause: string): Failure => ({
  result: 'api_error',
  cause,
  retry: 'never',
  blame: false,
});
const DOES_NOT_JOIN = failure('the resumed text does not join');
const BREAKS_FORMAT = failure('the resumed JSON does not meet its format');
const CANNOT_BE_WRITTEN = failure('the resumed answer calls a built-in tool');

/** Writes another stream into the reply that a first began, less what it repeats of that. */
export class SequelRelay implements Relay {
  /** From the first word on, since a model writes only one sequel, whether or not it joins. */
  outputSent = false;
  /** The text that the caller had before this stream. */
  private readonly opening: string;
  /** Unset where the caller has no text, and so gets the new answer from its start. */
  private readonly overlap?: Overlap;
  private hasCalled = false;
  private unsent: AnswerEvent[] = [];

  constructor(
    private readonly stream: OutputStream,
    private readonly request: ChatRequest,
    private readonly partial: PartialAnswer,
  ) {
    this.opening = textOf(partial.passed.parts);
    if (this.opening !== '') this.overlap = new Overlap(this.opening, partial.hasCall);
  }

  take(frames: readonly Frame[]): Failure | undefined {
    let isFinished = false;
    for (const event of frames.flatMap((frame) => frame.events)) {
      const problem = this.add(event);
      if (problem) return problem;
      isFinished ||= event.type === 'finish';
    }
    const { format } = this.request;
    // Half of a JSON text is of no use, so its sequel waits until the whole can be checked.
    if (format && this.overlap && !this.partial.hasCall) {
      if (!isFinished) return undefined;
      const callsTool = this.unsent.some(({ type }) => type === 'tool_call');
      if (!callsTool && !meetsFormat(this.opening + textOf(this.unsent), format)) {
        return BREAKS_FORMAT;
      }
    }
    this.send();
    return undefined;
  }

  private add(event: AnswerEvent): Failure | undefined {
    const { overlap } = this;
    // A signature is bound to the prompt of this call, which the caller will never send back.
    if (event.type === 'start' || event.type === 'usage' || event.type === 'signature') return;
    if (event.type === 'reasoning' && overlap) return;
    if (event.type === 'native' && !this.request.nativeTools.includes(event.tool ?? '')) return;
    this.outputSent = true;
    switch (event.type) {
      case 'native':
        return CANNOT_BE_WRITTEN;
      case 'text':
        return this.addText(overlap ? overlap.feed(event.text) : event.text);
      case 'finish':
        return this.addText(this.endOfText());
      case 'tool_call': {
        const problem = this.addText(this.endOfText(true));
        this.unsent.push(event);
        return problem;
      }
      default:
        if (event.type === 'refusal' && overlap) return DOES_NOT_JOIN;
        this.unsent.push(event);
        return undefined;
    }
  }

  private endOfText(callsTool = false): string | undefined {
    if (!this.overlap) return '';
    // A model that goes straight to its call takes the text for whole, which it may be at a full stop.
    const skipsText = (callsTool || this.hasCalled) && !this.overlap.hasBegun;
    this.hasCalled ||= callsTool;
    if (skipsText && ENDS_A_SENTENCE.test(this.opening.slice(-ENDING_LENGTH))) return '';
    return this.overlap.finish();
  }

  private addText(text: string | undefined): Failure | undefined {
    if (text === undefined) return DOES_NOT_JOIN;
    if (text !== '') this.unsent.push({ type: 'text', text });
    return undefined;
  }

  private send(): void {
    let text = '';
    for (const event of this.unsent) {
      this.partial.passed.add(event);
      text += this.stream.writer.write(event);
    }
    this.unsent = [];
    this.stream.send(text);
  }
}
