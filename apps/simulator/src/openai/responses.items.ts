import type { Answer, ToolCall } from '../answer.js';
import { fragments } from '../frames.js';
import { ENCRYPTED_REASONING } from './responses.rules.js';

type Event = readonly [type: string, fields: object];

/** One item of a response's output, and the events that stream it. */
export interface OutputItem {
  readonly id: string;
  readonly added: object;
  readonly before: readonly Event[];
  readonly deltas: readonly Event[];
  readonly after: readonly Event[];
  readonly done: object;
}

export interface ReasoningStyle {
  readonly raw?: boolean;
  readonly encrypted?: boolean;
}

export function outputItems(answer: Answer, style: ReasoningStyle): OutputItem[] {
  const { serial, reasoning, text, toolCalls } = answer;
  return [
    ...(reasoning.length > 0 ? [reasoningItem(`rs_${serial}`, reasoning, style)] : []),
    ...(text.length > 0 ? [messageItem(`msg_${serial}`, text)] : []),
    ...toolCalls.map((call, index) => callItem(`fc_${serial}n${index}`, call)),
  ];
}

/** The events of one part of text. `names` are the part's events and the text's. */
function partEvents(
  names: { part: string; text: string },
  place: object,
  part: { text: string },
  pieces: readonly string[],
  extra?: object,
): Pick<OutputItem, 'before' | 'deltas' | 'after'> {
  return {
    before: [[`${names.part}.added`, { ...place, part: { ...part, text: '' } }]],
    deltas: pieces.map((delta) => [`${names.text}.delta`, { ...place, delta, ...extra }]),
    after: [
      [`${names.text}.done`, { ...place, text: part.text, ...extra }],
      [`${names.part}.done`, { ...place, part }],
    ],
  };
}

function messageItem(id: string, pieces: readonly string[]): OutputItem {
  const item = { id, type: 'message', role: 'assistant' };
  const part = { type: 'output_text', text: pieces.join(''), annotations: [], logprobs: [] };
  const names = { part: 'content_part', text: 'output_text' };
  return {
    id,
    added: { ...item, status: 'in_progress', content: [] },
    ...partEvents(names, { content_index: 0 }, part, pieces, { logprobs: [] }),
    done: { ...item, status: 'completed', content: [part] },
  };
}

function reasoningItem(id: string, pieces: readonly string[], style: ReasoningStyle): OutputItem {
  const added = { id, type: 'reasoning', summary: [] };
  const done = { ...added, encrypted_content: style.encrypted ? ENCRYPTED_REASONING : undefined };
  const part = { type: style.raw ? 'reasoning_text' : 'summary_text', text: pieces.join('') };
  if (style.raw) {
    const names = { part: 'content_part', text: 'reasoning_text' };
    const events = partEvents(names, { content_index: 0 }, part, pieces);
    return { id, added: { ...added, content: [] }, ...events, done: { ...done, content: [part] } };
  }
  const names = { part: 'reasoning_summary_part', text: 'reasoning_summary_text' };
  const events = partEvents(names, { summary_index: 0 }, part, pieces);
  return { id, added, ...events, done: { ...done, summary: [part] } };
}

function callItem(id: string, call: ToolCall): OutputItem {
  const item = { id, type: 'function_call', call_id: call.id('call'), name: call.name };
  const json = JSON.stringify(call.arguments);
  return {
    id,
    added: { ...item, status: 'in_progress', arguments: '' },
    before: [],
    deltas: fragments(json).map((delta) => ['function_call_arguments.delta', { delta }]),
    after: [['function_call_arguments.done', { name: call.name, arguments: json }]],
    done: { ...item, status: 'completed', arguments: json },
  };
}
