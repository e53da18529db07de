import {
  invalidRequest,
  NO_USAGE,
  type Answer,
  type JsonObject,
  type PassThroughRequest,
  type Usage,
} from '#core';
import { sizeOfInputs } from '../caller/inputs.js';
import type { CallTarget, Preparer } from '../codec.js';
import { asCount, asObject, asText, parseObject } from '../json/json-values.js';
import { passThroughOperation } from '../operations/pass-through.operation.js';
import { passThroughCall, wholeAnswer } from './call.js';
import { passThroughCodec, typedFields } from './codec.js';
import { readerOfEvents, type EventRules } from './readers.js';
import { decodeTokens } from './usage.js';

/** 128 kbit/s, the usual rate of compressed audio. */
const USUAL_BYTES_A_SECOND = 16_000;
/** Stereo at 48 kHz. A header that claims more is not believed. */
const MOST_BYTES_A_SECOND = 192_000;
const WAV_HEADER = /^RIFF.{4}WAVEfmt .{16}/s;
const WAV_RATE_AT = 28;
/** These give gpt-4o-transcribe's listed $0.006 a minute. */
const TOKENS_A_SECOND = { heard: 10, written: 4 };
const CUE_END = /^ (?:(\d+):)?(\d+):(\d+)[.,]/;
const PLAIN_TEXT = 'text/plain; charset=utf-8';

const operation = passThroughOperation({
  name: 'transcription',
  title: 'transcription',
  isLengthy: true,
});

export const transcriptionCodec = passThroughCodec(operation, (fields, upload) => {
  if (!upload) throw invalidRequest('Send the audio as the `file` of a multipart form.', 'file');
  const audio = upload.files[asCount(asObject(fields.get('file')).place)];
  if (!fields.has('file') || !audio?.length) throw fields.invalid('file', 'an audio file');
  const seconds = Math.ceil(audio.length / bytesASecondOf(audio));
  const inputTokens = seconds * TOKENS_A_SECOND.heard;
  fields.optionalString('response_format');
  return {
    stream: typedFields(fields, ['stream']).optionalBoolean('stream'),
    size: sizeOfInputs([fields.optionalText('prompt') ?? '']),
    media: {
      ...NO_USAGE,
      inputTokens,
      outputTokens: seconds * TOKENS_A_SECOND.written,
      audioTokens: { input: inputTokens, output: 0 },
      units: { seconds },
    },
  };
});

function bytesASecondOf(audio: Buffer): number {
  const isWav = WAV_HEADER.test(audio.toString('latin1', 0, WAV_RATE_AT + 4));
  const rate = isWav ? audio.readUInt32LE(WAV_RATE_AT) : 0;
  return Math.min(rate || USUAL_BYTES_A_SECOND, MOST_BYTES_A_SECOND);
}

const EVENTS: EventRules = {
  read(event) {
    if (event.type === 'transcript.text.done') return { ends: 1, usage: usageOf(event) };
    return asText(event.type) ? { ends: 0, text: asText(event.delta) } : undefined;
  },
  eventsOf: ({ text, usage, duration }) =>
    typeof text === 'string'
      ? [
          { type: 'transcript.text.delta', delta: text },
          { type: 'transcript.text.done', text, usage, duration },
        ]
      : [],
};

export const prepareTranscription: Preparer<PassThroughRequest> = (request, _additions, target) => {
  const asked = asText(request.body.value.response_format) ?? 'json';
  // The bill goes by the audio's length, which plain text does not give.
  const timed = target.quirks.hidesDuration ? 'verbose_json' : 'json';
  const sent = asked === 'text' || asked === 'json' ? timed : asked;
  return passThroughCall(request, target, {
    changes: sent === asked ? undefined : { response_format: sent },
    readAnswer: (body) =>
      sent.endsWith('json') ? readJson(body, target, asked, sent) : readSubtitles(body, target),
    createReader: (contentType) => readerOfEvents(EVENTS, contentType),
  });
};

function readJson(body: Buffer, target: CallTarget, asked: string, sent: string) {
  const reply = parseObject(body.toString());
  if (typeof reply?.text !== 'string') return undefined;
  const { text } = reply;
  const usage = usageOf(reply);
  if (asked === 'text') {
    return wholeAnswer(target, { body: `${text}\n`, usage, contentType: PLAIN_TEXT });
  }
  return wholeAnswer(target, { body: asked === sent ? body : JSON.stringify({ text }), usage });
}

/** They tell the audio's length only by their last cue. Silence has none. */
function readSubtitles(body: Buffer, target: CallTarget): Answer | undefined {
  const text = body.toString();
  if (/^\s*[{<]/.test(text)) return undefined;
  const [cue, hours = 0, minutes, rest] =
    CUE_END.exec(text.slice(text.lastIndexOf('-->') + 3)) ?? [];
  const seconds = (Number(hours) * 60 + Number(minutes)) * 60 + Number(rest) + 1;
  const usage = cue === undefined ? undefined : { ...NO_USAGE, units: { seconds } };
  return wholeAnswer(target, { body, usage, contentType: PLAIN_TEXT });
}

function usageOf(reply: JsonObject): Usage {
  const usage = asObject(reply.usage);
  const tokens = decodeTokens(usage);
  const heard = asObject(usage.input_token_details).audio_tokens ?? tokens.inputTokens;
  // The second is Mistral's: https://github.com/laravel/ai/pull/1025
  const length = Number(usage.seconds ?? usage.prompt_audio_seconds ?? reply.duration);
  const seconds = asCount(Math.ceil(length));
  return {
    ...tokens,
    audioTokens: { input: asCount(heard), output: 0 },
    units: seconds > 0 ? { seconds } : undefined,
  };
}
