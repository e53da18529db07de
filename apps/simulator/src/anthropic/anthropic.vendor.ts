import type { Vendor } from '../vendor.js';
import { errorBody } from './error-body.js';
import { countTokensEndpoint, messagesEndpoint } from './messages.endpoint.js';

const invalid = 'invalid_request_error';

const QUOTAS = Object.entries({
  requests: 20_000,
  tokens: 24_000_000,
  'input-tokens': 20_000_000,
  'output-tokens': 4_000_000,
});

function rateLimitHeaders(): Record<string, string> {
  const reset = new Date().toISOString().replace(/\.\d+/, '');
  const headers: Record<string, string> = {};
  for (const [name, limit] of QUOTAS) {
    headers[`anthropic-ratelimit-${name}-limit`] = String(limit);
    headers[`anthropic-ratelimit-${name}-remaining`] = String(limit - 1000);
    headers[`anthropic-ratelimit-${name}-reset`] = reset;
  }
  return headers;
}

export const anthropic: Vendor = {
  basePath: '',
  endpoints: new Map([
    ['/v1/messages', messagesEndpoint],
    ['/v1/messages/count_tokens', countTokensEndpoint],
  ]),
  errorBody,
  rateLimitHeaders,
  failures: {
    bad_request: { status: 400, type: invalid, message: 'The request is not valid.' },
    rate_limit: { status: 429, type: 'rate_limit_error', message: 'Rate limit exceeded.' },
    server_error: { status: 500, type: 'api_error', message: 'Internal server error' },
    overloaded: { status: 529, type: 'overloaded_error', message: 'Overloaded' },
    context_too_long: {
      status: 400,
      type: invalid,
      message: 'prompt is too long: 1000001 tokens > 1000000 maximum',
    },
    out_of_credit: {
      status: 400,
      type: invalid,
      message: 'Your credit balance is too low to access the Anthropic API.',
    },
    wrong_key: { status: 401, type: 'authentication_error', message: 'invalid x-api-key' },
    model_not_found: { status: 404, type: 'not_found_error', message: 'model: not found' },
  },
};
