// Paths: https://www.npmjs.com/package/@google/genai and https://www.npmjs.com/package/@anthropic-ai/vertex-sdk
// Errors: https://ai.google.dev/gemini-api/docs/troubleshooting
import { anthropic } from '../anthropic/anthropic.vendor.js';
import { claudeAt } from '../anthropic/at-cloud.js';
import { FAILURES } from '../behaviour.js';
import { namedEvent } from '../frames.js';
import { byModelInPath, type Failure, type Vendor } from '../vendor.js';
import { batchEmbedEndpoint, embedEndpoint, predictEndpoint } from './embed.endpoints.js';
import { errorBody } from './error-body.js';
import { countEndpoint, generateEndpoint } from './generate.endpoint.js';

const invalid = 'INVALID_ARGUMENT';

const pathsUnder = (start: string) => (action: string) =>
  new RegExp(`^${start}/models/([^/:]+):${action}$`);
const PLACE = 'projects/[^/]+/locations/[^/]+';
const studioPath = pathsUnder('/v1(?:beta)?');
const googlePath = pathsUnder(`/v1(?:beta1)?/${PLACE}/publishers/google`);
const claudePath = pathsUnder(`/v1/${PLACE}/publishers/anthropic`);

export const gemini: Vendor = {
  basePath: '',
  endpoints: byModelInPath([
    [studioPath('generateContent'), (model) => generateEndpoint('studio', model, false)],
    [studioPath('streamGenerateContent'), (model) => generateEndpoint('studio', model, true)],
    [studioPath('countTokens'), countEndpoint],
    [studioPath('batchEmbedContents'), batchEmbedEndpoint],
  ]),
  errorBody,
  advisesInBody: true,
  failures: {
    bad_request: { status: 400, type: invalid, message: 'Request contains an invalid argument.' },
    rate_limit: {
      status: 429,
      type: 'RESOURCE_EXHAUSTED',
      message: 'You exceeded your current quota, please check your plan and billing details.',
    },
    server_error: { status: 500, type: 'INTERNAL', message: 'An internal error has occurred.' },
    overloaded: { status: 503, type: 'UNAVAILABLE', message: 'The model is overloaded.' },
    context_too_long: {
      status: 400,
      type: invalid,
      message:
        'The input token count (1250074) exceeds the maximum number of tokens allowed (1048576).',
    },
    out_of_credit: {
      status: 402,
      type: 'RESOURCE_EXHAUSTED',
      message: 'Your prepayment credits are depleted.',
    },
    wrong_key: {
      status: 400,
      type: invalid,
      detail: 'API_KEY_INVALID',
      message: 'API key not valid. Please pass a valid API key.',
    },
    model_not_found: {
      status: 404,
      type: 'NOT_FOUND',
      message: 'models/unknown is not found for API version v1beta.',
    },
  },
};

/** Once a stream has begun, its errors are Anthropic's. */
function claudeErrorEvent(failure: Failure): string {
  const kind = FAILURES.find((one) => vertex.failures[one] === failure) ?? 'overloaded';
  return namedEvent('error', anthropic.errorBody(anthropic.failures[kind]));
}

const claude = (id: string) =>
  claudeAt({
    version: 'vertex-2023-10-16',
    model: id === 'count-tokens' ? undefined : id.replace('@', '-'),
    restyle(frames) {
      frames.errorEvent = claudeErrorEvent;
    },
  });

export const vertex: Vendor = {
  basePath: '',
  endpoints: byModelInPath([
    [googlePath('generateContent'), (model) => generateEndpoint('vertex', model, false)],
    [googlePath('streamGenerateContent'), (model) => generateEndpoint('vertex', model, true)],
    [googlePath('countTokens'), countEndpoint],
    [googlePath('embedContent'), embedEndpoint],
    [googlePath('predict'), predictEndpoint],
    [claudePath('(?:rawPredict|streamRawPredict)'), claude],
  ]),
  errorBody,
  advisesInBody: true,
  failures: {
    ...gemini.failures,
    rate_limit: {
      status: 429,
      type: 'RESOURCE_EXHAUSTED',
      message: 'Resource exhausted. Please try again later.',
    },
    out_of_credit: {
      status: 403,
      type: 'PERMISSION_DENIED',
      detail: 'BILLING_DISABLED',
      message: 'This API method requires billing to be enabled.',
    },
    wrong_key: {
      status: 401,
      type: 'UNAUTHENTICATED',
      message: 'Request had invalid authentication credentials.',
    },
    model_not_found: {
      status: 404,
      type: 'NOT_FOUND',
      message:
        'Publisher Model `projects/simulated/locations/global/publishers/google/models/unknown` was not found.',
    },
  },
};
