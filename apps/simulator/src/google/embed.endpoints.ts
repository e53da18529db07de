// The bodies that https://www.npmjs.com/package/@google/genai sends and reads.
import { z } from 'zod';
import { countTokens, promptOfInputs, textOf } from '../prompt.js';
import { readShape } from '../rules.js';
import { embeddingOf } from '../samples.js';
import type { Endpoint } from '../vendor.js';

const content = z.object({ parts: z.array(z.object({ text: z.string().min(1) })).min(1) });
const config = z.looseObject({ outputDimensionality: z.int().min(1).max(3072).optional() });

const batchRequest = z.strictObject({
  requests: z
    .array(config.extend({ model: z.string().startsWith('models/'), content }))
    .min(1)
    .max(100),
});
const singleRequest = z.strictObject({ content, embedContentConfig: config.optional() });
const predictRequest = z.strictObject({
  instances: z
    .array(z.object({ content: z.string().min(1) }))
    .min(1)
    .max(250),
  parameters: config.optional(),
});

const vectorOf = (text: string, settings?: z.infer<typeof config>) => ({
  values: [...embeddingOf(text, settings?.outputDimensionality)],
});

export const batchEmbedEndpoint =
  (model: string): Endpoint =>
  ({ body }) => {
    const { requests } = readShape(batchRequest, body);
    return {
      prompt: promptOfInputs(
        model,
        requests.map((one) => textOf(one.content.parts)),
      ),
      whole: () => ({
        embeddings: requests.map((one) => vectorOf(textOf(one.content.parts), one)),
      }),
    };
  };

export const embedEndpoint =
  (model: string): Endpoint =>
  ({ body }) => {
    const request = readShape(singleRequest, body);
    const text = textOf(request.content.parts);
    return {
      prompt: promptOfInputs(model, [text]),
      whole: ({ usage }) => ({
        embedding: vectorOf(text, request.embedContentConfig),
        usageMetadata: { promptTokenCount: usage.input },
      }),
    };
  };

export const predictEndpoint =
  (model: string): Endpoint =>
  ({ body }) => {
    const { instances, parameters } = readShape(predictRequest, body);
    const texts = instances.map((instance) => instance.content);
    const predictions = texts.map((text) => ({
      embeddings: { ...vectorOf(text, parameters), statistics: { token_count: countTokens(text) } },
    }));
    return { prompt: promptOfInputs(model, texts), whole: () => ({ predictions }) };
  };
