// The legacy API, which carries a text on. A chat model would reply to it instead, so it is never translated.
import { isText, type JsonObject, type PassThroughRequest } from '#core';
import { Fields } from '../caller/fields.js';
import { decodeInputs, sizeOfInputs } from '../caller/inputs.js';
import { MAX_TOKEN_CAP } from '../caller/shared-fields.js';
import { decodeChatUsage } from '../chat/chat.usage.js';
import type { Frame, Preparer, StreamingCodec } from '../codec.js';
import { asList, asObject, asText, isList, isObject, parseObject } from '../json/json-values.js';
import { passThroughOperation } from '../operations/pass-through.operation.js';
import { planOfLikeModels } from '../operations/like-models.js';
import { passThroughCall, wholeAnswer } from './call.js';
import { passThroughCodec } from './codec.js';
import { readerOfEvents } from './readers.js';
import { EventWriter } from './writers.js';

const MAX_CHOICES = 128;
const DEFAULT_CAP = 16;

/** An editor's cursor at the top of a file has no text before it. */
const promptsOf = (fields: Fields) =>
  fields.get('prompt') === '' ? [''] : decodeInputs(fields, 'prompt');

function askedBy({ body }: PassThroughRequest) {
  const fields = new Fields(body.value);
  const prompts = promptsOf(fields);
  const each = fields.optionalCount('n', MAX_CHOICES) ?? 1;
  const tried = Math.max(each, fields.optionalCount('best_of', MAX_CHOICES) ?? 1);
  // With no tokens to write, a call scores its prompt.
  const cap =
    fields.get('max_tokens') === 0 ? 0 : fields.optionalCount('max_tokens', MAX_TOKEN_CAP);
  return { prompts, cap, answers: prompts.length * each, choices: prompts.length * tried };
}

const operation = passThroughOperation({
  name: 'completions',
  title: 'legacy completions',
  demandOf(request) {
    const { cap, choices } = askedBy(request);
    return { prompt: request.size, outputTokens: cap && cap * choices, choices };
  },
  // Token ids are one tokenizer's.
  planFor: planOfLikeModels(
    (other, meant, request: PassThroughRequest) =>
      other.base === meant.base ||
      (askedBy(request).prompts.every(isText) && !isObject(request.body.value.logit_bias)),
  ),
  isCacheable: ({ stream }) => !stream,
});

const isUsageAlone = ({ events, data }: Frame) =>
  events.at(-1)?.type === 'usage' && asList(parseObject(data)?.choices).length === 0;

export const completionsCodec: StreamingCodec<PassThroughRequest> = {
  ...passThroughCodec(operation, (fields) => ({
    stream: fields.optionalBoolean('stream'),
    size: sizeOfInputs([...promptsOf(fields), fields.optionalText('suffix') ?? '']),
  })),
  createWriter: ({ body }) =>
    new EventWriter(asObject(body.value.stream_options).include_usage ? undefined : isUsageAlone),
};

export const prepareCompletions: Preparer<PassThroughRequest> = (request, additions, target) => {
  const { cap, answers } = askedBy(request);
  const affordable = additions.affordable?.tokens ?? Infinity;
  // Not every server keeps to the default, so a low budget has it spelt out.
  const sentCap = affordable < Infinity ? Math.min(cap ?? DEFAULT_CAP, affordable) : cap;
  const options = asObject(request.body.value.stream_options);
  const asksUsage = request.stream && !target.refusedSettings.has('stream_options');
  return passThroughCall(request, target, {
    changes: {
      max_tokens: sentCap,
      stream_options: asksUsage ? { ...options, include_usage: true } : undefined,
    },
    loweredCap: affordable < (cap ?? 0) ? affordable : undefined,
    readAnswer(body) {
      const read = readChunk(parseObject(body.toString()) ?? {});
      if (!read?.choices) return undefined;
      const parts = [{ type: 'text', text: read.text } as const];
      return { ...wholeAnswer(target, { body, usage: read.usage }), parts };
    },
    createReader: (type) =>
      readerOfEvents({ answers, read: readChunk, eventsOf: (reply) => [reply] }, type),
  });
};

function readChunk({ choices: listed, usage }: JsonObject) {
  if (!isList(listed)) return undefined;
  const choices = listed.map(asObject);
  return {
    choices: choices.length,
    ends: choices.filter((choice) => asText(choice.finish_reason)).length,
    text: choices.map(({ text }) => asText(text) ?? '').join(''),
    usage: isObject(usage) ? decodeChatUsage(usage, undefined) : undefined,
  };
}
