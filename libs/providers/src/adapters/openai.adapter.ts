import OpenAI from 'openai';
import { NO_KEY, type Adapter } from './adapter.js';
import { kindByStatus } from './typed-errors.js';

const NO_CREDIT =
  /^(insufficient_quota|credit_balance_exhausted|billing_\w+|\w+_(spend|usage)_limit_exceeded)$/;
const FILTERED = /^(content_filter|content_policy_violation|invalid_prompt|\w+_policy)$/;
/** vLLM, DeepSeek and the like say it in words only. */
const TOO_LONG = /maximum context length|exceeds the (model's )?(available )?context/i;

export const openaiAdapter: Adapter = {
  connect({ apiKey = NO_KEY, baseUrl }, fetch) {
    const client = new OpenAI({ apiKey, baseURL: baseUrl, fetch, maxRetries: 0 });
    return {
      chat: () => client.chat.completions.create({ model: '', messages: [] }),
      responses: () => client.responses.create({}),
      embeddings: () => client.embeddings.create({ model: '', input: '' }),
    };
  },

  kindOf({ status, type, code, message }) {
    if (NO_CREDIT.test(code) || NO_CREDIT.test(type)) return 'no_credit';
    if (code === 'model_not_found' || code === 'DeploymentNotFound') return 'no_such_model';
    if (code === 'context_length_exceeded' || TOO_LONG.test(message)) return 'context_length';
    if (FILTERED.test(code)) return 'content_filter';
    const kind = kindByStatus(OpenAI, status);
    return kind === 'rate_limit' && message.startsWith('Request too large')
      ? 'over_rate_limit_alone'
      : kind;
  },

  quotas: ['requests', 'tokens', 'project-tokens'].map((quota) => ({
    limit: `x-ratelimit-limit-${quota}`,
    remaining: `x-ratelimit-remaining-${quota}`,
    reset: `x-ratelimit-reset-${quota}`,
  })),
};
