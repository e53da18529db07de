// Converse has no embeddings, so each maker's model takes its own body.
// https://docs.aws.amazon.com/bedrock/latest/userguide/model-parameters.html
import type { Additions, EmbeddingRequest } from '#core';
import type { CallTarget, ProviderCall } from '../codec.js';
import { fannedOutEmbeddings } from '../embeddings/embeddings.fan-out.js';
import { asCount, asList, asObject } from '../json/json-values.js';
import { unsupported } from '../provider/unsupported.js';

export function prepareBedrockEmbeddings(
  request: EmbeddingRequest,
  _additions: Additions,
  { model }: CallTarget,
): ProviderCall {
  const { dimensions } = request;
  if (model.base.includes('cohere.embed')) {
    return fannedOutEmbeddings(request, model.name, {
      batch: 96,
      write: (texts) => ({
        texts,
        input_type: 'search_document',
        output_dimension: dimensions,
        truncate: 'NONE',
      }),
      read: ({ embeddings }) => ({
        vectors: asList(asObject(embeddings).float ?? embeddings),
        tokens: 0,
      }),
    });
  }
  if (!model.base.includes('titan-embed')) throw unsupported('embeddings');
  return fannedOutEmbeddings(request, model.name, {
    batch: 1,
    write: ([inputText]) => ({ inputText, dimensions }),
    read: ({ embedding, inputTextTokenCount }) => ({
      vectors: [embedding],
      tokens: asCount(inputTextTokenCount),
    }),
  });
}
