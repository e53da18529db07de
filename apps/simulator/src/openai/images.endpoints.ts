// The types and their notes in resources/images of https://www.npmjs.com/package/openai
import { z } from 'zod';
import type { Answer } from '../answer.js';
import { uploadedFile } from '../form.js';
import { dataFrames } from '../frames.js';
import { promptOfInputs } from '../prompt.js';
import { readShape, refuseIf } from '../rules.js';
import type { Endpoint } from '../vendor.js';

/** The others take any size. */
const FIXED_SIZES: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^gpt-image-1/, ['auto', '1024x1024', '1536x1024', '1024x1536']],
  [/^dall-e-3/, ['1024x1024', '1792x1024', '1024x1792']],
];
const TOKENS_AN_UPLOAD = 200;

const imageRequest = z.object({
  model: z.string().min(1),
  prompt: z.string().min(1).max(32_000),
  n: z.coerce.number().int().min(1).max(10).default(1),
  size: z.string().optional(),
  response_format: z.enum(['url', 'b64_json']).nullish(),
  stream: z.union([z.boolean(), z.stringbool()]).nullish(),
  image: z.union([uploadedFile.transform((file) => [file]), z.array(uploadedFile)]).default([]),
  images: z.array(z.object({})).default([]),
});

/** A picture is the answer's text, in base64. */
export const imagesEndpoint =
  (kind: 'generation' | 'edit'): Endpoint =>
  ({ body }) => {
    const request = readShape(imageRequest, body);
    const { model, n, size, image, response_format: format } = request;
    const isGpt = model.startsWith('gpt-image');
    const uploads = image.length + request.images.length;
    const pictureOf = ({ text }: Answer) =>
      isGpt || format === 'b64_json'
        ? { b64_json: Buffer.from(text.join('')).toString('base64') }
        : { url: 'https://images.example/1.png' };
    const usageOf = ({ usage: { input, output } }: Answer) => ({
      input_tokens: input + uploads * TOKENS_AN_UPLOAD,
      input_tokens_details: { text_tokens: input, image_tokens: uploads * TOKENS_AN_UPLOAD },
      output_tokens: output,
    });
    const stream = (answer: Answer) =>
      dataFrames(
        [{ type: `image_${kind}.partial_image`, ...pictureOf(answer) }],
        [{ type: `image_${kind}.completed`, ...pictureOf(answer), usage: usageOf(answer) }],
      );
    return {
      prompt: promptOfInputs(model, [request.prompt]),
      check() {
        const sizes = FIXED_SIZES.find(([names]) => names.test(model))?.[1];
        refuseIf(size && sizes && !sizes.includes(size), 'size: not for this model', 'size');
        refuseIf(isGpt && format, "Unknown parameter: 'response_format'.", 'response_format');
        refuseIf(kind === 'edit' && uploads === 0, 'image: is required', 'image');
        const isOther = image.some(({ type }) => !/^image\/(?:png|webp|jpeg)$/.test(type));
        refuseIf(isOther, 'image: unsupported mimetype', 'image');
      },
      whole: (answer) => ({
        created: Math.floor(Date.now() / 1000),
        data: Array.from({ length: n }, () => pictureOf(answer)),
        usage: isGpt ? usageOf(answer) : undefined,
      }),
      stream: request.stream && isGpt ? stream : undefined,
    };
  };
