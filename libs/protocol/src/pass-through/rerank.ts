// Cohere's API, which Jina, Together, vLLM and llama.cpp copy: https://docs.cohere.com/reference/rerank
import { bytesOf, isText, NO_USAGE, type JsonObject, type PassThroughRequest } from '#core';
import { sizeOfInputs } from '../caller/inputs.js';
import type { Preparer } from '../codec.js';
import { asCount, asList, asObject, isList, parseObject } from '../json/json-values.js';
import { passThroughOperation } from '../operations/pass-through.operation.js';
import { planOfSameModel } from '../operations/like-models.js';
import { passThroughCall, wholeAnswer } from './call.js';
import { passThroughCodec } from './codec.js';

const MAX_DOCUMENTS = 10_000;
const DOCUMENTS_A_SEARCH = 100;

const operation = passThroughOperation({
  name: 'rerank',
  title: 'reranking',
  planFor: planOfSameModel('rerank', 'scores'),
  isCacheable: () => true,
});

export const rerankCodec = passThroughCodec(operation, (fields) => {
  const query = fields.nonEmptyText('query');
  const documents = asList(fields.get('documents'));
  const { length } = documents;
  if (length === 0 || length > MAX_DOCUMENTS) {
    throw fields.invalid('documents', `a list of 1 to ${MAX_DOCUMENTS} texts or objects`);
  }
  const size = sizeOfInputs(documents.map((item) => (isText(item) ? item : JSON.stringify(item))));
  return {
    // The model reads the query again beside each document.
    size: {
      ...size,
      units: size.units + query.length * length,
      bytes: size.bytes + bytesOf(query) * length,
    },
    media: { ...NO_USAGE, units: { searches: Math.ceil(length / DOCUMENTS_A_SEARCH) } },
  };
});

export const prepareRerank: Preparer<PassThroughRequest> = (request, _additions, target) =>
  passThroughCall(request, target, {
    readAnswer(body) {
      const reply = parseObject(body.toString());
      if (!reply || !isList(reply.results ?? reply.data)) return undefined;
      return wholeAnswer(target, { body, usage: usageOf(reply) });
    },
  });

function usageOf({ usage, meta }: JsonObject) {
  const { total_tokens: tokens, search_units: units } = {
    ...asObject(asObject(meta).billed_units),
    ...asObject(usage),
  };
  const searches = asCount(units);
  return { ...NO_USAGE, inputTokens: asCount(tokens), units: searches ? { searches } : undefined };
}
