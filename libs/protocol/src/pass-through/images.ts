import { areOfOneFamily } from '#catalog';
import type { Model } from '#config';
import { addUsage, NO_USAGE, type JsonObject, type PassThroughRequest, type Usage } from '#core';
import type { Fields } from '../caller/fields.js';
import { sizeOfInputs } from '../caller/inputs.js';
import type { Preparer } from '../codec.js';
import { asCount, asList, asObject, asText, isPresent } from '../json/json-values.js';
import { outlineOf } from '../json/outline.js';
import { passThroughOperation } from '../operations/pass-through.operation.js';
import { planOfLikeModels } from '../operations/like-models.js';
import { passThroughCall, wholeAnswer } from './call.js';
import { passThroughCodec, typedFields } from './codec.js';
import { readerOfEvents, type EventRules } from './readers.js';
import { decodeTokens } from './usage.js';

const MAX_IMAGES = 10;
const IMAGE_KEY = Buffer.from('"b64_json"');
/** Of the largest usual size, by quality: https://developers.openai.com/api/docs/guides/image-generation */
const TOKENS_AN_IMAGE = new Map<unknown, number>([
  ['low', 408],
  ['medium', 1584],
]);
const TOKENS_A_FINE_IMAGE = 6240;

const shared = { isLengthy: true, answerCopies: 1, planFor: planOfLikeModels(standsIn) };

function standsIn(other: Model, meant: Model, { body: { value } }: PassThroughRequest): boolean {
  const state =
    value.previous_request_id ??
    value.encrypted_edit_state ??
    [...asList(value.images), value.mask].find((image) => isPresent(asObject(image).file_id));
  if (isPresent(state) && other.provider !== meant.provider) return false;
  // Left to itself, one family gives base64 where another gives a URL.
  return isPresent(value.response_format) || areOfOneFamily(other.base, meant.base);
}

export const imagesCodec = passThroughCodec(
  passThroughOperation({ ...shared, name: 'images', title: 'image generation' }),
  (fields) => decode(fields, fields, 0),
);

export const imageEditsCodec = passThroughCodec(
  passThroughOperation({ ...shared, name: 'image_edits', title: 'image edits' }),
  (fields, upload) =>
    upload
      ? decode(fields, typedFields(fields, ['n', 'stream']), upload.files.length)
      : decode(fields, fields, asList(fields.get('images')).length),
);

function decode(fields: Fields, typed: Fields, attachments: number) {
  const images = typed.optionalCount('n', MAX_IMAGES) ?? 1;
  const output = images * (TOKENS_AN_IMAGE.get(fields.get('quality')) ?? TOKENS_A_FINE_IMAGE);
  const pictureTokens = { input: 0, output };
  return {
    stream: typed.optionalBoolean('stream'),
    size: { ...sizeOfInputs([fields.nonEmptyText('prompt')]), attachments },
    media: { ...NO_USAGE, outputTokens: output, pictureTokens, units: { images } },
  };
}

export const prepareImages: Preparer<PassThroughRequest> = (request, _additions, target) =>
  passThroughCall(request, target, {
    readAnswer(body) {
      const reply = outlineOf(body, IMAGE_KEY);
      const images = asList(reply?.data).length;
      if (!reply || images === 0) return undefined;
      return wholeAnswer(target, { body, usage: { ...usageOf(reply), units: { images } } });
    },
    createReader: (contentType) => readerOfEvents(eventRulesFor(request), contentType),
  });

function eventRulesFor({ operation, media }: PassThroughRequest): EventRules {
  const completed = `image_${operation.name === 'images' ? 'generation' : 'edit'}.completed`;
  let total = NO_USAGE;
  return {
    answers: media?.units?.images,
    read(event) {
      if (event.type !== completed) return asText(event.type) ? { ends: 0 } : undefined;
      total = addPictures(total, usageOf(event));
      return { ends: 1, usage: total };
    },
    eventsOf: ({ data, usage }) =>
      asList(data).map((image, index) => ({
        ...asObject(image),
        type: completed,
        usage: index === 0 ? usage : undefined,
      })),
  };
}

function addPictures(a: Usage, b: Usage): Usage {
  const sum = (way: 'input' | 'output') =>
    (a.pictureTokens?.[way] ?? 0) + (b.pictureTokens?.[way] ?? 0);
  return { ...addUsage(a, b), pictureTokens: { input: sum('input'), output: sum('output') } };
}

function usageOf(reply: JsonObject): Usage {
  const usage = asObject(reply.usage);
  const tokens = decodeTokens(usage);
  const input = asCount(asObject(usage.input_tokens_details).image_tokens);
  const output = asCount(asObject(usage.output_tokens_details).image_tokens ?? tokens.outputTokens);
  return { ...tokens, pictureTokens: { input, output } };
}
