// https://learn.microsoft.com/azure/foundry/openai/concepts/content-streaming
import { dataEvent } from '../frames.js';
import { transcriptionEndpoint } from '../openai/audio.endpoints.js';
import { openai } from '../openai/openai.vendor.js';
import type { Endpoint, Vendor } from '../vendor.js';

const PREFIX = '/openai';

/** The filter's verdict on the prompt is a chunk of its own, with no id, model or choice. */
const VERDICT = dataEvent({
  id: '',
  object: '',
  created: 0,
  model: '',
  choices: [],
  prompt_filter_results: [{ prompt_index: 0, content_filter_results: {} }],
});

const filtered =
  (endpoint: Endpoint): Endpoint =>
  (request) => {
    const parsed = endpoint(request);
    const { stream } = parsed;
    if (!stream) return parsed;
    return {
      ...parsed,
      stream(answer) {
        const frames = stream(answer);
        frames.opening = VERDICT + frames.opening;
        return frames;
      },
    };
  };

export const azure: Vendor = {
  basePath: `${PREFIX}/v1`,
  endpoints: {
    get(path) {
      // Only under a deployment: https://github.com/vercel/ai/pull/7985
      if (path.endsWith('/audio/transcriptions')) {
        return path.startsWith(`${PREFIX}/deployments/`) ? transcriptionEndpoint() : undefined;
      }
      const endpoint = path.startsWith(PREFIX)
        ? openai.endpoints.get(path.slice(PREFIX.length))
        : undefined;
      return endpoint && path.endsWith('/chat/completions') ? filtered(endpoint) : endpoint;
    },
  },
  errorBody: openai.errorBody,
  rateLimitHeaders: openai.rateLimitHeaders,
  // Seen beside a real wait in seconds, in the cassettes of https://github.com/crmne/ruby_llm
  retryHeaders: () => ({ 'retry-after-ms': '0' }),
  filtered: {
    status: 400,
    code: 'content_filter',
    param: 'prompt',
    message: 'The prompt was filtered by the content management policy.',
  },
  failures: {
    ...openai.failures,
    rate_limit: {
      status: 429,
      code: 'RateLimitReached',
      message: 'Your requests have exceeded the token rate limit of your current pricing tier.',
    },
    wrong_key: {
      status: 401,
      code: '401',
      message: 'Access denied due to invalid subscription key or wrong API endpoint.',
    },
    model_not_found: {
      status: 404,
      code: 'DeploymentNotFound',
      message: 'The API deployment for this resource does not exist.',
    },
  },
};
