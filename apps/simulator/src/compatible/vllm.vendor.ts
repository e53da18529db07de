import { checkChat } from '../openai/chat.rules.js';
import { completionsEndpoint } from '../openai/completions.endpoint.js';
import { embeddingsEndpoint } from '../openai/embeddings.endpoint.js';
import { responsesEndpoint } from '../openai/responses.endpoint.js';
import { rerankEndpoint } from '../openai/score.endpoints.js';
import { inputTokens, type Prompt } from '../prompt.js';
import { refuseIf } from '../rules.js';
import type { Endpoint } from '../vendor.js';
import { compatible, hasPart, hasRole, memberOf } from './compatible.js';

/** The chat template of Gemma for a model of that name, and else Qwen's. */
function checkTemplate({ model, turns }: Prompt): void {
  // https://github.com/vllm-project/vllm/issues/41114
  refuseIf(
    turns.slice(1).some(({ role }) => role === 'system'),
    'System message must be at the beginning.',
  );
  // https://github.com/charmbracelet/crush/issues/279
  refuseIf(
    /gemma/i.test(model) &&
      turns.some(({ role }, index) => role === 'user' && turns[index - 1]?.role === role),
    'Conversation roles must alternate user/assistant/user/assistant/...',
  );
}

const responses: Endpoint = (request) => {
  const parsed = responsesEndpoint(request);
  return {
    ...parsed,
    check() {
      checkTemplate(parsed.prompt);
      parsed.check?.();
    },
  };
};

export const vllm = compatible({
  basePath: '/v1',
  endpoints: {
    '/responses': responses,
    '/embeddings': embeddingsEndpoint,
    '/completions': completionsEndpoint,
    '/rerank': rerankEndpoint,
  },
  check(request, prompt, { contextWindow = Infinity }) {
    const [input, cap] = [inputTokens(prompt), prompt.maxTokens ?? 0];
    // https://github.com/vllm-project/vllm/blob/main/vllm/renderers/params.py
    refuseIf(
      cap > 0 && input + cap > contextWindow,
      `This model's maximum context length is ${contextWindow} tokens. However, you requested ${cap} output tokens and your prompt contains ${input} input tokens.`,
    );
    // https://github.com/can1357/oh-my-pi/issues/958
    refuseIf(hasRole(request, 'developer'), 'Unexpected message role.');
    refuseIf(hasPart(request, 'file'), 'Unknown part type: file');
    checkTemplate(prompt);
    checkChat(request, prompt);
  },
  // https://github.com/vllm-project/vllm/blob/main/docs/features/reasoning_outputs.md
  prompt: ({ chat_template_kwargs: settings }) => ({
    wantsReasoning: memberOf(settings, 'enable_thinking') !== false,
  }),
  reasoning: (reasoning) => ({ reasoning }),
  // As SGLang does: https://github.com/sgl-project/sglang/issues/12081
  refusesInStream: true,
  errorBody: ({ status, message }) => ({
    error: { message, type: 'BadRequestError', param: null, code: status },
  }),
});
