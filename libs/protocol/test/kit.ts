// Runs requests and replies through the codecs as the gateway does, without a network.
import { parseConfig, type Model } from '#config';
import {
  RequestBytes,
  type Additions,
  type Answer,
  type AnswerEvent,
  type ChatRequest,
  type ModelRequest,
} from '#core';
import {
  AnswerBuilder,
  chatCodec,
  type Frame,
  messagesCodec,
  parseJsonBody,
  prepareCall,
  type ProviderCall,
  responsesCodec,
} from '#protocol';
import { VENDORS } from '#providers';
import { vendorOf } from '../../providers/src/vendor-list.js';

export const CODECS = { chat: chatCodec, responses: responsesCodec, anthropic: messagesCodec };
export type Caller = keyof typeof CODECS;
export const CALLERS = Object.keys(CODECS) as Caller[];

const MODELS = {
  chat: { type: 'openai', name: 'gpt-6.2-sol', api: 'chat' },
  responses: { type: 'openai', name: 'gpt-6.2-sol', api: 'responses' },
  anthropic: { type: 'anthropic', name: 'claude-opus-5' },
  qwen: { type: 'qwen', name: 'qwen3.8-max' },
  ollama: { type: 'ollama', name: 'llama3.2' },
};
export type Target = keyof typeof MODELS;
export const TARGETS = Object.keys(MODELS) as Target[];

export const HI = [{ role: 'user', content: 'hi' }];
const SMALLEST = {
  chat: { model: 'm', messages: HI },
  responses: { model: 'm', input: 'hi' },
  anthropic: { model: 'm', max_tokens: 64, messages: HI },
};

/** Of bytes, of JSON text, or of any other value. */
export function bodyOf(value: unknown) {
  const json = typeof value === 'string' || Buffer.isBuffer(value) ? value : JSON.stringify(value);
  return parseJsonBody(RequestBytes.of(Buffer.from(json)));
}

/** The dialect's smallest request, with these fields added or replaced. */
export const requestOf = (caller: Caller, fields: object = {}, headers = {}): ChatRequest =>
  CODECS[caller].decode(bodyOf({ ...SMALLEST[caller], ...fields }), headers);

export interface CallOptions {
  model?: Partial<Model>;
  additions?: Additions;
  refused?: string[];
}

const resolved = new Map<string, Model>();

/** As a config would give it. */
export function modelOf({ type, ...settings }: { type: string }): Model {
  const text = JSON.stringify({
    providers: { p: { type, apiKey: 'key', region: type === 'bedrock' ? 'us-east-1' : undefined } },
    models: { m: { provider: 'p', ...settings } },
    routes: { default: { models: ['m'] } },
  });
  if (!resolved.has(text)) resolved.set(text, parseConfig(text, {}, VENDORS).models.get('m'));
  return resolved.get(text);
}

export function tryCall(request: ModelRequest, target: Target, options: CallOptions = {}) {
  const model = modelOf({ ...MODELS[target], ...options.model });
  const { dialectFor, quirks = {} } = vendorOf(model);
  const refusedSettings = new Set(options.refused);
  const dialect = dialectFor(model, request, refusedSettings);
  return prepareCall(request, options.additions ?? {}, { model, dialect, quirks, refusedSettings });
}

export function callOf(request: ModelRequest, target: Target, options?: CallOptions) {
  const call = tryCall(request, target, options);
  if ('unsupported' in call) throw new Error(`Unsupported: ${call.unsupported}`);
  return { ...call, sent: JSON.parse([call.body].flat().join('')) };
}

/** A streamed call in the target's dialect, for its reader. */
export const streamCall = (target: Target, fields: object = {}) =>
  callOf(
    requestOf(target in CODECS ? (target as Caller) : 'chat', { stream: true, ...fields }),
    target,
  );

/** Reads a stream in pieces of these sizes, over and over. */
export function framesOf(call: ProviderCall, stream: string | Buffer, sizes = [Infinity]): Frame[] {
  const bytes = Buffer.from(stream);
  const reader = call.createReader();
  const frames: Frame[] = [];
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    frames.push(...reader.read(bytes.subarray(at, (at += sizes[turn % sizes.length]))));
  }
  return [...frames, ...reader.flush()];
}

export function gather(frames: Frame[]): AnswerBuilder {
  const builder = new AnswerBuilder();
  for (const event of frames.flatMap((frame) => frame.events)) builder.add(event);
  return builder;
}

const WITH_USAGE = { stream: true, stream_options: { include_usage: true } };
export const writerOf = (caller: Caller) =>
  CODECS[caller].createWriter(requestOf(caller, WITH_USAGE));

export function written(caller: Caller, events: readonly AnswerEvent[]): string {
  const writer = writerOf(caller);
  return events.map((event) => writer.write(event)).join('') + writer.end();
}

/** What a client of this dialect makes of a stream. It has to be whole. */
export function answerIn(dialect: Target, stream: string, sizes?: number[]): Answer {
  const frames = framesOf(streamCall(dialect), stream, sizes);
  const builder = gather(frames);
  if (!builder.finished || frames.at(-1)?.end !== 'marker') throw new Error(`Not whole: ${stream}`);
  return builder.build();
}

/** An event with a `type` is named after it, as on Messages and Responses. */
export const sse = (...events: unknown[]): string =>
  events
    .map((event) => {
      if (typeof event === 'string') return `data: ${event}\n\n`;
      const { type } = event as { type?: string };
      return `${type ? `event: ${type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
    })
    .join('');

export const dataOf = (stream: string) =>
  [...stream.matchAll(/^data: (\{[^\n]*)$/gm)].map(([, data]) => JSON.parse(data));

export const chunk = (delta: object, finish: string | null = null, index = 0) => ({
  id: 'chatcmpl-1',
  object: 'chat.completion.chunk',
  created: 7,
  model: 'gpt',
  choices: [{ index, delta, finish_reason: finish }],
});
