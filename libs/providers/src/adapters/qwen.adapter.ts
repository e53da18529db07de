import type { Adapter } from './adapter.js';
import { openaiAdapter } from './openai.adapter.js';

const INTERNATIONAL_URL = 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1';

/** Qwen speaks OpenAI's API, but some of the same words mean other things. */
export const qwenAdapter: Adapter = {
  connect: (provider, fetch) =>
    openaiAdapter.connect({ ...provider, baseUrl: provider.baseUrl ?? INTERNATIONAL_URL }, fetch),

  kindOf(error) {
    const names = [error.code, error.type].map((name) => name.replaceAll('_', '').toLowerCase());
    if (names.includes('arrearage')) return 'no_credit';
    // Here it is the tokens-a-minute limit, not the account's money.
    if (names.includes('insufficientquota')) return 'rate_limit';
    if (names.includes('datainspectionfailed')) return 'content_filter';
    if (error.message.includes('Range of input length')) return 'context_length';
    return openaiAdapter.kindOf(error);
  },

  quotas: openaiAdapter.quotas,
};
