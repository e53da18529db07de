import { SELF_HOSTED_NAMES } from '#catalog';
import { DEVELOPER_ROLE, LATER_SYSTEM } from '#protocol';
import { compatibleVendor } from '../openai/compatible.js';

/** Templates differ in which of the two they read, and ignore the other. */
const thinkingOf = (isOn: boolean) => ({
  chat_template_kwargs: { enable_thinking: isOn, thinking: isOn },
});

/** SGLang and llama.cpp too. On all three, the model's chat template makes the rules on messages. */
export const vllm = compatibleVendor({
  baseUrl: 'http://127.0.0.1:8000/v1',
  endpoints: ['responses', 'embeddings', 'completions', 'rerank', 'transcription'],
  needsApiKey: false,
  isFree: true,
  modelNames: SELF_HOSTED_NAMES,

  quirks: {
    // https://github.com/vllm-project/vllm/issues/41114
    refuses: new Set([DEVELOPER_ROLE, LATER_SYSTEM]),
    lacks: ['documents', 'custom tools'],
    lacksNewerCapName: true,
    takesTopK: true,
    maxStopSequences: Infinity,
    // https://github.com/vllm-project/vllm/blob/main/docs/features/reasoning_outputs.md
    thinking: { on: thinkingOf(true), off: thinkingOf(false) },
    // vLLM has the first name, and the other two servers the second.
    reasoningMembers: ['reasoning', 'reasoning_content'],
  },

  // It was started without them: https://github.com/vllm-project/vllm/blob/main/docs/features/tool_calling.md
  errors: [[/requires --(?:enable-auto-tool-choice|tool-call-parser|jinja)/, 'lacks_feature']],
});
