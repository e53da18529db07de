import Anthropic from '@anthropic-ai/sdk';
import { NO_KEY, type Adapter } from './adapter.js';
import { kindByStatus } from './typed-errors.js';

/** Anthropic reports both as a plain 400. */
const NO_CREDIT =
  /^(Your credit balance is too low|You have reached your specified [\w ]*API usage limits)/;
const TOO_LONG = /^(prompt is too long|input length and .?max_tokens.? exceed context limit)/;

export const anthropicAdapter: Adapter = {
  connect({ apiKey = NO_KEY, baseUrl }, fetch) {
    const client = new Anthropic({
      apiKey,
      baseURL: baseUrl,
      fetch,
      maxRetries: 0,
      openTelemetry: false,
    });
    return {
      chat: () => client.messages.create({ model: '', messages: [], max_tokens: 1 }),
      count_tokens: () => client.messages.countTokens({ model: '', messages: [] }),
    };
  },

  kindOf({ status, type, detailCode, message }) {
    if (type === 'billing_error' || detailCode === 'enforced_spend_limit_reached') {
      return 'no_credit';
    }
    // "NAME: problem" is about a field, whose name the caller chose.
    if (NO_CREDIT.test(message) && !message.includes(': ')) return 'no_credit';
    if (TOO_LONG.test(message)) return 'context_length';
    if (type === 'not_found_error' && message.startsWith('model:')) return 'no_such_model';
    if (message.startsWith('Output blocked by content filtering')) return 'content_filter';
    return kindByStatus(Anthropic, status);
  },

  quotas: ['requests', 'tokens', 'input-tokens', 'output-tokens'].map((quota) => ({
    limit: `anthropic-ratelimit-${quota}-limit`,
    remaining: `anthropic-ratelimit-${quota}-remaining`,
    reset: `anthropic-ratelimit-${quota}-reset`,
  })),
};
