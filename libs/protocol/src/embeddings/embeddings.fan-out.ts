import type { Answer, EmbeddingRequest, JsonObject } from '#core';
import type { ProviderCall } from '../codec.js';
import { asObject, parseObject } from '../json/json-values.js';
import { assertAllText, embeddingsCall } from './embeddings.call.js';
import { encodeVectors } from './embeddings.reply.js';

interface Api {
  /** The most inputs that one call takes. */
  readonly batch: number;
  write(texts: string[]): object;
  read(reply: JsonObject): { vectors: readonly unknown[]; tokens: number };
}

/** For an API that takes fewer inputs a call than OpenAI's callers send. */
export function fannedOutEmbeddings(
  request: EmbeddingRequest,
  model: string,
  api: Api,
): ProviderCall {
  assertAllText(request);
  const texts = request.inputs.map(String);
  const bodies = Array.from({ length: Math.ceil(texts.length / api.batch) }, (_, index) =>
    JSON.stringify(api.write(texts.slice(index * api.batch, (index + 1) * api.batch))),
  );
  const join = (answers: readonly Answer[]) => {
    const replies = answers.map(({ body }) => api.read(asObject(parseObject(String(body)))));
    const tokens = replies.reduce((sum, reply) => sum + reply.tokens, 0);
    return encodeVectors(
      replies.flatMap(({ vectors }) => vectors),
      request,
      model,
      tokens,
    );
  };
  const keep = (body: Buffer): Answer => ({ model, parts: [], native: [], finish: 'stop', body });
  return { ...embeddingsCall('', keep), fanOut: { bodies, join } };
}
