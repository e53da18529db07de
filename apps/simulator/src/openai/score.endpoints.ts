import { z } from 'zod';
import { promptOfInputs } from '../prompt.js';
import { readShape, strings } from '../rules.js';
import type { Endpoint } from '../vendor.js';

// https://developers.openai.com/api/docs/guides/moderation
const moderationRequest = z.object({
  model: z.string().default('omni-moderation-latest'),
  input: z.union([
    strings,
    z.array(z.object({ type: z.string() })).transform((all) => [JSON.stringify(all)]),
  ]),
});

export const moderationEndpoint: Endpoint = ({ body }) => {
  const { model, input } = readShape(moderationRequest, body);
  const resultOf = (text: string) => {
    const flagged = /\bkill\b/i.test(text);
    const scores = { violence: flagged ? 0.9 : 0.01 };
    return { flagged, categories: { violence: flagged }, category_scores: scores };
  };
  return {
    prompt: promptOfInputs(model, input),
    whole: ({ serial }) => ({ id: `modr-${serial}`, model, results: input.map(resultOf) }),
  };
};

// https://docs.vllm.ai/en/latest/serving/openai_compatible_server.html#re-rank-api
const rerankRequest = z.object({
  model: z.string().min(1),
  query: z.string().min(1),
  documents: z
    .array(z.union([z.string(), z.object({ text: z.string() }).transform(({ text }) => text)]))
    .min(1),
  top_n: z.int().min(1).optional(),
});

/** A document scores by its share of the query's words. */
export const rerankEndpoint: Endpoint = ({ body }) => {
  const { model, query, documents, top_n: most } = readShape(rerankRequest, body);
  const words = query.split(' ');
  const results = documents
    .map((text, index) => ({
      index,
      relevance_score: words.filter((word) => text.includes(word)).length / words.length,
    }))
    .sort((a, b) => b.relevance_score - a.relevance_score)
    .slice(0, most);
  return {
    prompt: promptOfInputs(
      model,
      documents.map((text) => query + text),
    ),
    whole: ({ usage }) => ({ model, results, usage: { total_tokens: usage.input } }),
  };
};
