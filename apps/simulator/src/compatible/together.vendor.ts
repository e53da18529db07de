import { checkChat } from '../openai/chat.rules.js';
import { embeddingsEndpoint } from '../openai/embeddings.endpoint.js';
import { refuseIf } from '../rules.js';
import { compatible, hasPart, hasRole, memberOf } from './compatible.js';

const EFFORTS: readonly unknown[] = [undefined, 'low', 'medium', 'high'];

/** Its rules are the types in https://www.npmjs.com/package/together-ai */
export const together = compatible({
  basePath: '/v1',
  endpoints: { '/embeddings': embeddingsEndpoint },
  check(request, prompt) {
    const isInvalid =
      hasRole(request, 'developer') ||
      hasPart(request, 'file') ||
      !EFFORTS.includes(request.reasoning_effort);
    refuseIf(isInvalid, 'Input validation error');
    checkChat(request, prompt);
  },
  prompt: ({ reasoning, max_tokens: cap }) => ({
    wantsReasoning: memberOf(reasoning, 'enabled') === true,
    maxTokens: cap ?? undefined,
  }),
  reasoning: (reasoning) => ({ reasoning }),
  usageAtFinish: (usage) => ({ usage }),
  failures: {
    out_of_credit: { status: 402, type: 'credit_limit', message: 'Credit limit exceeded.' },
  },
});
