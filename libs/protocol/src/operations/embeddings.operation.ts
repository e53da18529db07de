import { costInNanos, type EmbeddingRequest, type Operation } from '#core';
import { parseJsonBody } from '../json/json-body.js';
import { planOfSameModel } from './like-models.js';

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
  planFor: planOfSameModel('embedding', 'vectors'),
  costOf: costInNanos,
  isCacheable: () => true,
};
