import { z } from 'zod';
import { promptOfInputs } from '../prompt.js';
import { readShape, strings } from '../rules.js';
import { embeddingOf } from '../samples.js';
import type { Endpoint } from '../vendor.js';
import { baseRequest, contextOf } from './context.js';

const embedRequest = baseRequest.extend({
  input: strings,
  dimensions: z.int().min(1).max(4096).optional(),
});

export const embedEndpoint: Endpoint = ({ body, behaviour }) => {
  const request = readShape(embedRequest, body);
  const { model, input, dimensions } = request;
  return {
    prompt: promptOfInputs(model, input),
    ...contextOf(request, behaviour),
    whole: ({ usage }) => ({
      model,
      embeddings: input.map((text) => [...embeddingOf(text, dimensions)]),
      total_duration: 2_000_000,
      load_duration: 1_000_000,
      prompt_eval_count: usage.input,
    }),
  };
};
