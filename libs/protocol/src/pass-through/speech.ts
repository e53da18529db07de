import { areOfOneFamily } from '#catalog';
import { NO_USAGE, type JsonObject, type PassThroughRequest } from '#core';
import { sizeOfInputs } from '../caller/inputs.js';
import type { Preparer, StreamingCodec } from '../codec.js';
import { asText, isObject, isPresent } from '../json/json-values.js';
import { passThroughOperation } from '../operations/pass-through.operation.js';
import { planOfLikeModels } from '../operations/like-models.js';
import { passThroughCall } from './call.js';
import { passThroughCodec } from './codec.js';
import { readerOfAudio, readerOfEvents, type EventRules } from './readers.js';
import { decodeTokens } from './usage.js';
import { AudioWriter, EventWriter } from './writers.js';

/** Audio comes with no usage. This is from real bills: https://github.com/sanand0/blog/blob/main/posts/2025/openai-tts-cost.md */
const TOKENS_A_CHARACTER = 1.32;

const operation = passThroughOperation({
  name: 'speech',
  title: 'speech',
  planFor: planOfLikeModels((other, meant, { body }: PassThroughRequest) => {
    // A custom voice is one account's, and the older models ignore instructions without a word.
    if (isObject(body.value.voice) && other.provider !== meant.provider) return false;
    return isPresent(body.value.instructions)
      ? other.base === meant.base
      : areOfOneFamily(other.base, meant.base);
  }),
});

const wantsEvents = ({ body }: PassThroughRequest) => body.value.stream_format === 'sse';

export const speechCodec: StreamingCodec<PassThroughRequest> = {
  ...passThroughCodec(operation, (fields) => {
    const input = fields.nonEmptyText('input');
    const outputTokens = Math.ceil(input.length * TOKENS_A_CHARACTER);
    return {
      stream: true,
      size: sizeOfInputs([input, fields.optionalText('instructions') ?? '']),
      media: {
        ...NO_USAGE,
        outputTokens,
        audioTokens: { input: 0, output: outputTokens },
        units: { characters: input.length },
      },
    };
  }),
  createWriter: (request) => (wantsEvents(request) ? new EventWriter() : new AudioWriter()),
};

const EVENTS: EventRules = {
  read({ type, usage }: JsonObject) {
    if (type !== 'speech.audio.done') return asText(type) ? { ends: 0 } : undefined;
    const tokens = decodeTokens(usage);
    return {
      ends: 1,
      usage: { ...tokens, audioTokens: { input: 0, output: tokens.outputTokens } },
    };
  },
};

export const prepareSpeech: Preparer<PassThroughRequest> = (request, _additions, target) =>
  passThroughCall(request, target, {
    readAnswer: () => undefined,
    createReader: wantsEvents(request) ? (type) => readerOfEvents(EVENTS, type) : readerOfAudio,
  });
