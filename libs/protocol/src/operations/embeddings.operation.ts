import type { Model, Route } from '#config';
import { costInNanos, GatewayError, type EmbeddingRequest, type Operation } from '#core';
import { parseJsonBody } from '../json/json-body.js';

export const embeddingsOperation: Operation<EmbeddingRequest> = {
  name: 'embeddings',
  title: 'embeddings',
  converses: false,
  isBilled: true,
  judgesModel: true,
  // Vectors go from bytes to bytes.
  answerCopies: 1,
  parseBody: parseJsonBody,
  demandOf: ({ size }) => ({ prompt: size, outputTokens: 0, choices: 1 }),
  toolsOf: () => [],
  planFor(request, route, preferred) {
    const name = embeddingModelName(route, request.route, preferred);
    return route.candidates.filter(({ model }) => model.base === name);
  },
  costOf: costInNanos,
  isCacheable: () => true,
};

/** Vectors of two models cannot be compared, so the name that matched a glob must be the model's own. */
function embeddingModelName(
  { id, candidates }: Route,
  asked: string,
  preferred: Model | undefined,
): string | undefined {
  const models = preferred ? [preferred] : candidates.map(({ model }) => model);
  if (asked === id) return models[0]?.base;
  const named = models.find(({ name, base, id }) => [name, base, id].includes(asked));
  if (named) return named.base;
  const names = [...new Set(models.map(({ base }) => base))].join(', ');
  const message = `This route has no such embedding model, and another's vectors would not match. Use one of: ${names}.`;
  throw new GatewayError('model_not_found', message, { param: 'model' });
}
