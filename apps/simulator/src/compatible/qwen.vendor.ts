import { checkChat } from '../openai/chat.rules.js';
import { embeddingsEndpoint } from '../openai/embeddings.endpoint.js';
import { refuseIf } from '../rules.js';
import type { Failure } from '../vendor.js';
import { compatible, hasPart, hasRole } from './compatible.js';

const coded = (status: number, code: string, message: string): Failure => ({
  status,
  type: code,
  code,
  message,
});

export const qwen = compatible({
  basePath: '/compatible-mode/v1',
  endpoints: { '/embeddings': embeddingsEndpoint },
  check(request, prompt) {
    // https://github.com/ChatLab/ChatLab/issues/480
    refuseIf(
      hasRole(request, 'developer'),
      "developer is not one of ['system', 'assistant', 'user', 'tool', 'function']",
      'messages',
    );
    refuseIf(
      hasPart(request, 'file'),
      'Invalid value: file. Supported values are: text, image_url, video_url and video.',
      'messages',
    );
    // https://github.com/QwenLM/qwen-code/issues/7659
    refuseIf(
      request.enable_thinking && prompt.forcedTool,
      'tool_choice: a tool cannot be forced in thinking mode',
      'tool_choice',
    );
    checkChat(request, prompt);
  },
  // `max_tokens` caps the answer alone: https://www.alibabacloud.com/help/en/model-studio/api-compatibility-upgrade-notice
  prompt: (request) => ({ capsReasoning: typeof request.max_completion_tokens === 'number' }),
  // https://www.alibabacloud.com/help/en/model-studio/error-code
  filtered: coded(400, 'data_inspection_failed', 'Input data may contain inappropriate content.'),
  failures: {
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
});
