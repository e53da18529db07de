import type { Vendor } from '../vendor.js';
import { speechEndpoint, transcriptionEndpoint } from './audio.endpoints.js';
import { chatEndpoint } from './chat.endpoint.js';
import { checkOpenAiChat } from './chat.rules.js';
import { completionsEndpoint } from './completions.endpoint.js';
import { embeddingsEndpoint } from './embeddings.endpoint.js';
import { errorBody } from './error-body.js';
import { imagesEndpoint } from './images.endpoints.js';
import { compactEndpoint, responsesEndpoint } from './responses.endpoint.js';
import { moderationEndpoint, rerankEndpoint } from './score.endpoints.js';

const invalid = 'invalid_request_error';

const RATE_LIMIT_HEADERS = {
  'x-ratelimit-limit-requests': '30000',
  'x-ratelimit-remaining-requests': '29999',
  'x-ratelimit-reset-requests': '2ms',
  'x-ratelimit-limit-tokens': '150000000',
  'x-ratelimit-remaining-tokens': '149999000',
  'x-ratelimit-reset-tokens': '1ms',
};

export const openai: Vendor = {
  basePath: '/v1',
  endpoints: new Map([
    ['/v1/chat/completions', chatEndpoint({ check: checkOpenAiChat })],
    ['/v1/responses', responsesEndpoint],
    ['/v1/responses/compact', compactEndpoint],
    ['/v1/embeddings', embeddingsEndpoint],
    ['/v1/audio/speech', speechEndpoint],
    ['/v1/audio/transcriptions', transcriptionEndpoint()],
    ['/v1/images/generations', imagesEndpoint('generation')],
    ['/v1/images/edits', imagesEndpoint('edit')],
    ['/v1/moderations', moderationEndpoint],
    ['/v1/completions', completionsEndpoint],
    // Not OpenAI's own, but this type also stands for the servers that copy it.
    ['/v1/rerank', rerankEndpoint],
  ]),
  errorBody,
  rateLimitHeaders: () => RATE_LIMIT_HEADERS,
  retryHeaders: (retryAfterMs) => ({ 'retry-after-ms': String(retryAfterMs) }),
  failures: {
    bad_request: { status: 400, type: invalid, message: 'The request is not valid.' },
    rate_limit: {
      status: 429,
      type: 'requests',
      code: 'rate_limit_exceeded',
      message: 'Rate limit reached for requests per minute.',
    },
    server_error: { status: 500, type: 'server_error', message: 'The server had an error.' },
    overloaded: {
      status: 503,
      type: 'server_error',
      code: 'server_is_overloaded',
      message: 'The server is overloaded.',
    },
    context_too_long: {
      status: 400,
      type: invalid,
      code: 'context_length_exceeded',
      param: 'messages',
      message: "The input exceeds this model's maximum context length.",
    },
    out_of_credit: {
      status: 429,
      type: 'insufficient_quota',
      code: 'insufficient_quota',
      message: 'You exceeded your current quota.',
    },
    wrong_key: {
      status: 401,
      type: invalid,
      code: 'invalid_api_key',
      message: 'Incorrect API key provided.',
    },
    model_not_found: {
      status: 404,
      type: invalid,
      code: 'model_not_found',
      message: 'The model does not exist or you do not have access to it.',
    },
  },
};
