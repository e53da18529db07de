import type { ChatRequest } from '../openai/chat.request.js';
import { checkChat } from '../openai/chat.rules.js';
import { refuseIf } from '../rules.js';
import { compatible, hasPart, hasRole, memberOf } from './compatible.js';

/** https://api-docs.deepseek.com/guides/thinking_mode */
const thinks = ({ thinking }: ChatRequest) => memberOf(thinking, 'type') !== 'disabled';

const unknownVariant = (name: string) =>
  `Failed to deserialize the JSON body into the target type: messages[0]: unknown variant \`${name}\``;

export const deepseek = compatible({
  basePath: '',
  check(request, prompt) {
    // https://www.npmjs.com/package/@ai-sdk/deepseek
    refuseIf(hasRole(request, 'developer'), unknownVariant('developer'));
    for (const type of ['image_url', 'file']) {
      refuseIf(hasPart(request, type), unknownVariant(type));
    }
    refuseIf(prompt.json?.schema, 'This response_format type is unavailable now');
    checkChat(request, prompt);
    if (!thinks(request)) return;
    // https://github.com/deepseek-ai/DeepSeek-V3/issues/1376
    refuseIf(prompt.forcedTool, 'Thinking mode does not support this tool_choice');
    // https://github.com/NousResearch/hermes-agent/pull/15228
    refuseIf(
      request.tools &&
        request.messages.some(
          (message) =>
            message.role === 'assistant' && typeof message.reasoning_content !== 'string',
        ),
      'The `reasoning_content` in the thinking mode must be passed back to the API.',
    );
  },
  // It ignores the cap's newer name.
  prompt: (request) => ({
    wantsReasoning: thinks(request),
    maxTokens: request.max_tokens ?? undefined,
  }),
  usage: ({ input, cached, output, reasoning }) => ({
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_cache_hit_tokens: cached,
    prompt_cache_miss_tokens: input - cached,
    completion_tokens_details: { reasoning_tokens: reasoning },
  }),
  failures: {
    out_of_credit: { status: 402, type: 'unknown_error', message: 'Insufficient Balance' },
  },
});
