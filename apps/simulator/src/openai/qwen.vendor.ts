import type { Failure, Vendor } from '../vendor.js';
import { chatEndpoint } from './chat.endpoint.js';
import { checkQwenChat } from './chat.rules.js';
import { embeddingsEndpoint } from './embeddings.endpoint.js';
import { errorBody } from './error-body.js';
import { openai } from './openai.vendor.js';

const coded = (status: number, code: string, message: string): Failure => ({
  status,
  type: code,
  code,
  message,
});

export const qwen: Vendor = {
  basePath: '/compatible-mode/v1',
  endpoints: new Map([
    ['/compatible-mode/v1/chat/completions', chatEndpoint(checkQwenChat)],
    ['/compatible-mode/v1/embeddings', embeddingsEndpoint],
  ]),
  errorBody,
  filtered: coded(400, 'data_inspection_failed', 'Input data may contain inappropriate content.'),
  failures: {
    ...openai.failures,
    bad_request: coded(400, 'invalid_parameter_error', 'The request is not valid.'),
    // The code that means "out of credit" at OpenAI means "too many tokens this minute" here.
    rate_limit: coded(429, 'insufficient_quota', 'Allocated quota exceeded.'),
    server_error: coded(500, 'internal_error', 'An internal error has occurred.'),
    overloaded: coded(503, 'ModelUnavailable', 'The model is unavailable.'),
    context_too_long: coded(
      400,
      'invalid_parameter_error',
      'Range of input length should be [1, 258048]',
    ),
    out_of_credit: coded(400, 'Arrearage', 'Access denied: the account is not in good standing.'),
  },
};
