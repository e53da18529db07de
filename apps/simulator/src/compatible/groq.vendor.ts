import { transcriptionEndpoint } from '../openai/audio.endpoints.js';
import { checkChat } from '../openai/chat.rules.js';
import { inputTokens } from '../prompt.js';
import { Refusal, refuseIf } from '../rules.js';
import { compatible, hasPart, unknownIn } from './compatible.js';

// The members of its request types: https://www.npmjs.com/package/groq-sdk
const MEMBERS = `messages model citation_options compound_custom disable_tool_validation documents
  frequency_penalty function_call functions include_reasoning logit_bias logprobs max_completion_tokens
  max_tokens n parallel_tool_calls presence_penalty reasoning_effort reasoning_format response_format
  search_settings seed service_tier stop stream stream_options temperature tool_choice tools top_logprobs
  top_p user`;
const MESSAGE_MEMBERS = 'role content name reasoning function_call tool_calls tool_call_id';
const MOST_TOOLS = 128;

const effortsOf = (model: string): readonly unknown[] =>
  model.includes('gpt-oss')
    ? ['low', 'medium', 'high']
    : model.startsWith('qwen/')
      ? ['none', 'default']
      : [];

export const groq = compatible({
  basePath: '/openai/v1',
  endpoints: { '/audio/transcriptions': transcriptionEndpoint(false) },
  check(request, prompt, { allowedTokens = Infinity }) {
    const { model, messages, tools, reasoning_effort: effort, n = 1 } = request;
    const unknown = unknownIn(request, MEMBERS);
    refuseIf(unknown, `property '${unknown ?? ''}' is unsupported`);
    for (const [index, message] of messages.entries()) {
      // https://github.com/janhq/jan/issues/8136
      const extra = unknownIn(message, MESSAGE_MEMBERS);
      refuseIf(extra, `'messages.${index}' : property '${extra ?? ''}' is unsupported`);
    }
    refuseIf(
      effort && !effortsOf(model).includes(effort),
      '`reasoning_effort` is not supported with this model',
    );
    refuseIf(n !== 1, "'n' : number must be at most 1");
    refuseIf(request.logprobs, '`logprobs` is not supported with this model');
    refuseIf(hasPart(request, 'file'), "'messages.0.content' : value must be a string");
    refuseIf(
      (tools?.length ?? 0) > MOST_TOOLS,
      `'tools' : maximum number of items is ${MOST_TOOLS}`,
    );
    // https://www.npmjs.com/package/@ai-sdk/groq
    refuseIf(
      prompt.json && tools?.length,
      'json mode cannot be combined with tool/function calling',
    );
    checkChat(request, prompt);

    // https://github.com/HunorLaczko/ha-groq-cloud-api/issues/27
    const asked = inputTokens(prompt) + (prompt.maxTokens ?? 0);
    if (asked <= allowedTokens) return;
    throw new Refusal(
      `Request too large for model \`${model}\` in organization \`org_01simulated9x\` on tokens per minute (TPM): Limit ${allowedTokens}, Requested ${asked}.`,
      undefined,
      'rate_limit_exceeded',
      413,
      { type: 'tokens' },
    );
  },
  prompt: ({ model, reasoning_effort: effort }) => ({
    wantsReasoning: effortsOf(model).length > 0 && effort !== 'none',
  }),
  reasoning: (reasoning) => ({ reasoning }),
  usageAtFinish: (usage) => ({ x_groq: { usage } }),
});
