// https://developers.openai.com/api/docs/guides/embeddings
import { z } from 'zod';
import { promptOfInputs } from '../prompt.js';
import { readShape, refuseIf, strings } from '../rules.js';
import { embeddingOf } from '../samples.js';
import type { Endpoint } from '../vendor.js';

const tokens = z.array(z.int()).min(1).transform(String);

const embeddingsRequest = z.object({
  model: z.string().min(1),
  input: z.union([strings, tokens.transform((one) => [one]), z.array(tokens)]),
  encoding_format: z.enum(['float', 'base64']).optional(),
  dimensions: z.int().min(1).max(4096).optional(),
});

export const embeddingsEndpoint: Endpoint = ({ body }) => {
  const { model, input, encoding_format, dimensions } = readShape(embeddingsRequest, body);
  const encode = (vector: Float32Array) =>
    encoding_format === 'base64' ? Buffer.from(vector.buffer).toString('base64') : [...vector];
  return {
    prompt: promptOfInputs(model, input),
    check: () => refuseIf(input.length === 0 || input.includes(''), 'input: is empty', 'input'),
    whole: ({ usage }) => ({
      object: 'list',
      data: input.map((text, index) => ({
        object: 'embedding',
        index,
        embedding: encode(embeddingOf(text, dimensions)),
      })),
      model,
      usage: { prompt_tokens: usage.input, total_tokens: usage.input },
    }),
  };
};
