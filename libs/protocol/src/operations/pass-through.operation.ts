import { costInNanos, type Operation, type PassThroughRequest } from '#core';
import { parseJsonBody } from '../json/json-body.js';

type PassThroughOperation = Operation<PassThroughRequest>;

export function passThroughOperation(
  own: Pick<PassThroughOperation, 'name' | 'title'> & Partial<PassThroughOperation>,
): PassThroughOperation {
  return {
    converses: false,
    isBilled: true,
    judgesModel: true,
    // As it came, and parsed.
    answerCopies: 2,
    parseBody: parseJsonBody,
    demandOf: ({ size }) => ({ prompt: size, outputTokens: 0, choices: 1 }),
    toolsOf: () => [],
    planFor: (_request, { candidates }) => candidates,
    costOf: costInNanos,
    isCacheable: () => false,
    ...own,
  };
}
