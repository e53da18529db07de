// The neutral form of an answer, whole or as a stream of events.
import type { Text } from './body/long-text.js';
import type { AnswerPart, ReasoningSignature, ToolIdentity } from './message.js';
import type { Usage } from './usage.js';

export type FinishReason = 'stop' | 'length' | 'tool_calls' | 'content_filter';

/** A web page that the text relies on, from `start` to `end` of the answer's whole text. */
export interface Citation {
  readonly url: string;
  readonly title: string;
  readonly start: number;
  readonly end: number;
}

/** Output that is no part of a conversation's neutral form: a further choice, audio, a citation, a provider's own tool. */
export interface NativeOutput {
  /** Set when it calls a tool, so that an allow-list can still see it. */
  readonly tool?: string;
  readonly citation?: Citation;
}

export interface Answer {
  readonly id?: string;
  /** The provider's name for the model. */
  readonly model: string;
  readonly parts: readonly AnswerPart[];
  readonly native: readonly NativeOutput[];
  readonly finish: FinishReason;
  readonly stopSequence?: string;
  /** Unset when the provider reported none. */
  readonly usage?: Usage;
  /** The usage is the gateway's estimate, which `body` lacks. */
  readonly isEstimated?: boolean;
  /** The whole reply, when it is already in the caller's dialect. */
  readonly body?: Buffer | string;
  /** Set where that is not JSON. */
  readonly contentType?: string;
}

export type AnswerEvent =
  | { readonly type: 'start'; readonly id?: string; readonly model: string }
  /** Never empty. */
  | { readonly type: 'text' | 'reasoning' | 'refusal'; readonly text: string }
  /** Closes the current piece of reasoning, which may have had no text. */
  | { readonly type: 'signature'; readonly signature: ReasoningSignature }
  /** `index` counts the answer's tool calls from 0. */
  | ({ readonly type: 'tool_call'; readonly index: number; readonly id: string } & ToolIdentity)
  | { readonly type: 'tool_arguments'; readonly index: number; readonly json: string }
  | ({ readonly type: 'native' } & NativeOutput)
  | { readonly type: 'finish'; readonly reason: FinishReason; readonly stopSequence?: string }
  /** The totals so far: a later one replaces an earlier one. */
  | { readonly type: 'usage'; readonly usage: Usage };

/** Whether the event is something the caller asked for, as opposed to a stream's framing. */
export function isOutput(event: AnswerEvent): boolean {
  return event.type !== 'start' && event.type !== 'usage' && event.type !== 'finish';
}

export function citationsOf(native: readonly NativeOutput[]): Citation[] {
  return native.flatMap(({ citation }) => citation ?? []);
}

export function isEmptyAnswer({ parts, native }: Answer): boolean {
  return parts.length === 0 && native.length === 0;
}

export function textOf(parts: readonly { readonly type: string; readonly text?: Text }[]): string {
  let text = '';
  for (const part of parts) if (part.type === 'text') text += String(part.text ?? '');
  return text;
}
