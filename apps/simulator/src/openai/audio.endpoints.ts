// The types and their notes in resources/audio of https://www.npmjs.com/package/openai
import { z } from 'zod';
import type { Answer } from '../answer.js';
import { uploadedFile } from '../form.js';
import { dataFrames, Frames } from '../frames.js';
import { promptOfInputs } from '../prompt.js';
import { readShape, refuseIf } from '../rules.js';
import type { Endpoint } from '../vendor.js';

/** Any upload is taken to play at 64 kbit/s. */
const BYTES_A_SECOND = 8000;
const AUDIO_NAME = /\.(?:flac|mp3|mp4|mpeg|mpga|m4a|ogg|wav|webm)$/;
const NEWER_VOICES = ['ballad', 'verse', 'marin', 'cedar'];
/** The opening of an MP3 frame, which is not UTF-8. */
const SYNC = '\xff\xfb';

const speechRequest = z.object({
  model: z.string().min(1),
  input: z.string().min(1).max(4096),
  voice: z.union([z.string(), z.object({ id: z.string() })]),
  response_format: z.enum(['mp3', 'opus', 'aac', 'flac', 'wav', 'pcm']).default('mp3'),
  stream_format: z.enum(['audio', 'sse']).optional(),
});

/** Each piece of the answer's text stands for a frame of sound. */
export const speechEndpoint: Endpoint = ({ body }) => {
  const request = readShape(speechRequest, body);
  const { model, voice, response_format: format } = request;
  const [isOlder, wantsEvents] = [model.startsWith('tts-1'), request.stream_format === 'sse'];
  return {
    prompt: promptOfInputs(model, [request.input]),
    check() {
      refuseIf(isOlder && wantsEvents, 'stream_format: sse is not supported', 'stream_format');
      refuseIf(isOlder && NEWER_VOICES.some((name) => name === voice), 'voice: invalid', 'voice');
    },
    whole: () => ({}),
    stream({ text, usage }) {
      const sounds = text.map((piece) => SYNC + piece);
      if (wantsEvents) {
        return dataFrames(
          sounds.map((sound) => ({ type: 'speech.audio.delta', audio: btoa(sound) })),
          [{ type: 'speech.audio.done', usage: tokensOf(usage) }],
        );
      }
      const frames = new Frames('sse', () => '');
      const type = `audio/${format === 'mp3' ? 'mpeg' : format}`;
      frames.binary = { type, encode: (sound) => Buffer.from(sound, 'latin1') };
      frames.ping = '';
      for (const sound of sounds) frames.output(sound, 'text');
      return frames;
    },
  };
};

const transcriptionRequest = z.object({
  model: z.string().min(1),
  file: uploadedFile,
  prompt: z.string().default(''),
  response_format: z.enum(['json', 'text', 'srt', 'vtt', 'verbose_json']).default('json'),
  stream: z.stringbool().optional(),
});

/** `reportsUsage` is false for Groq: https://github.com/laravel/ai/pull/1025 */
export const transcriptionEndpoint =
  (reportsUsage = true): Endpoint =>
  ({ body }) => {
    const request = readShape(transcriptionRequest, body);
    const { model, file, response_format: format } = request;
    const isWhisper = model.includes('whisper');
    const seconds = Math.ceil(file.size / BYTES_A_SECOND);
    const transcript = ({ text, usage }: Answer) => ({
      text: text.join(''),
      ...(format === 'verbose_json' && { duration: seconds, language: 'english', segments: [] }),
      ...(reportsUsage && {
        usage: isWhisper ? { type: 'duration', seconds } : { type: 'tokens', ...tokensOf(usage) },
      }),
    });
    const stream = (answer: Answer) =>
      dataFrames(
        answer.text.map((delta) => ({ type: 'transcript.text.delta', delta })),
        [{ type: 'transcript.text.done', ...transcript(answer) }],
      );
    return {
      prompt: promptOfInputs(model, [request.prompt]),
      check() {
        refuseIf(!AUDIO_NAME.test(file.filename), 'Invalid file format.', 'file');
        const isPlain = format === 'json' || format === 'text';
        refuseIf(!isWhisper && !isPlain, 'response_format: not for this model', 'response_format');
      },
      whole: transcript,
      text: format.endsWith('json')
        ? undefined
        : ({ text }) => asText(text.join(''), format, seconds),
      stream: request.stream && !isWhisper ? stream : undefined,
    };
  };

function asText(text: string, format: string, seconds: number): string {
  if (format === 'text') return `${text}\n`;
  const end = new Date(seconds * 1000 - 500).toISOString().slice(11, 23);
  const cue = `00:00:00.000 --> ${end}`;
  return format === 'vtt'
    ? `WEBVTT\n\n${cue}\n${text}\n`
    : `1\n${cue.replaceAll('.', ',')}\n${text}\n`;
}

function tokensOf({ input, output }: Answer['usage']): object {
  return { input_tokens: input, output_tokens: output, total_tokens: input + output };
}
