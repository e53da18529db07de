// The bodies that https://www.npmjs.com/package/@google/genai sends.
import type { Additions, EmbeddingRequest } from '#core';
import type { CallTarget, ProviderCall } from '../codec.js';
import { fannedOutEmbeddings } from '../embeddings/embeddings.fan-out.js';
import { asCount, asList, asObject } from '../json/json-values.js';

/** The most inputs that one call takes. */
const BATCH = 100;

export function prepareGeminiEmbeddings(
  request: EmbeddingRequest,
  _additions: Additions,
  { model, quirks }: CallTarget,
): ProviderCall {
  const outputDimensionality = request.dimensions;
  const contentOf = (text: string) => ({ parts: [{ text }] });
  if (!quirks.predictsEmbeddings) {
    return fannedOutEmbeddings(request, model.name, {
      batch: BATCH,
      write: (texts) => ({
        requests: texts.map((text) => ({
          model: `models/${model.name}`,
          content: contentOf(text),
          outputDimensionality,
        })),
      }),
      read: ({ embeddings, usageMetadata }) => ({
        vectors: asList(embeddings).map(valuesOf),
        tokens: asCount(asObject(usageMetadata).promptTokenCount),
      }),
    });
  }
  if (model.name.includes('gemini')) {
    return fannedOutEmbeddings(request, model.name, {
      batch: 1,
      write: ([text = '']) => ({
        content: contentOf(text),
        embedContentConfig: { outputDimensionality },
      }),
      read: ({ embedding, usageMetadata }) => ({
        vectors: [valuesOf(embedding)],
        tokens: asCount(asObject(usageMetadata).promptTokenCount),
      }),
    });
  }
  return fannedOutEmbeddings(request, model.name, {
    batch: BATCH,
    write: (texts) => ({
      instances: texts.map((content) => ({ content })),
      parameters: { outputDimensionality, autoTruncate: false },
    }),
    read({ predictions }) {
      const all = asList(predictions).map((prediction) =>
        asObject(asObject(prediction).embeddings),
      );
      const tokens = all.reduce(
        (sum, { statistics }) => sum + asCount(asObject(statistics).token_count),
        0,
      );
      return { vectors: all.map(valuesOf), tokens };
    },
  });
}

function valuesOf(embedding: unknown): unknown {
  return asObject(embedding).values;
}
