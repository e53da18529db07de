import type { Prompt } from '../prompt.js';
import { checkToolName, checkToolResults, refuseIf } from '../rules.js';
import type { ChatMessage, ChatRequest } from './chat.request.js';
import {
  checkEffort,
  checkFile,
  checkImageUrl,
  checkJsonIsAskedFor,
  checkNoneOf,
  checkParameters,
  checkRange,
  checkSampling,
} from './shared.rules.js';

const FOREIGN_FIELDS = ['system', 'stop_sequences', 'output_config', 'input', 'max_output_tokens'];
const USER_PARTS = ['text', 'image_url', 'input_audio', 'file'];
const REASONING_MODEL = /^(gpt-[5-9]|o\d)/;
/** https://github.com/BerriAI/litellm/pull/34569, and the same for GPT-6 in onyx-dot-app/onyx#15008. */
const TOOLS_NEED_RESPONSES = /^gpt-(5\.[6-9]|[6-9])/;
/** https://www.npmjs.com/package/openai */
const MODELS_WITHOUT_STOP = ['gpt-6-luna', 'gpt-6.3-astra'];
const MAX_STOPS = 4;
/** https://github.com/vercel/ai/issues/5171 */
const MAX_CALL_ID_LENGTH = 40;
/** https://github.com/vishalmysore/Tools4AI/issues/16 */
const MAX_TOOLS = 128;

export function checkOpenAiChat(request: ChatRequest, prompt: Prompt): void {
  const { model, messages, stop } = request;
  const tools = request.tools ?? [];
  refuseIf(
    typeof request.max_tokens === 'number' && REASONING_MODEL.test(model),
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    'max_tokens',
    'unsupported_parameter',
  );
  refuseIf(
    request.tools && TOOLS_NEED_RESPONSES.test(model) && request.reasoning_effort !== 'none',
    `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
    'reasoning_effort',
  );
  refuseIf(
    stop && MODELS_WITHOUT_STOP.includes(model),
    "Unsupported parameter: 'stop' is not supported with this model.",
    'stop',
    'unsupported_parameter',
  );
  refuseIf(stop && stop.length > MAX_STOPS, `stop: at most ${MAX_STOPS} are allowed`, 'stop');
  refuseIf(
    tools.length > MAX_TOOLS,
    `Invalid 'tools': array too long. Expected an array with maximum length ${MAX_TOOLS}, but got an array with length ${tools.length} instead.`,
    'tools',
    'array_above_max_length',
  );
  checkEffort('reasoning_effort', model, request.reasoning_effort);
  checkChat(request, prompt);
  for (const tool of tools) {
    checkParameters(model, tool.function?.name, tool.function?.parameters);
  }

  for (const { content, tool_calls } of messages) {
    for (const part of content ?? []) checkNoneOf(['cache_control'], part);
    for (const { id } of tool_calls ?? []) {
      const problem = `messages: a tool call id may have at most ${MAX_CALL_ID_LENGTH} characters`;
      refuseIf(id.length > MAX_CALL_ID_LENGTH, problem, 'messages', 'string_above_max_length');
    }
  }
}

/** What every compatible server checks. `moreParts` are the types of content that only this one takes. */
export function checkChat(request: ChatRequest, prompt: Prompt, moreParts: string[] = []): void {
  const { tools, tool_choice, stream, stream_options } = request;
  checkNoneOf(FOREIGN_FIELDS, request);
  checkSampling(request);
  checkRange('max_tokens', prompt.maxTokens, 1);
  refuseIf(stream_options && !stream, 'stream_options: needs stream', 'stream_options');
  refuseIf(tools?.length === 0, 'tools: the list is empty', 'tools', 'empty_array');
  refuseIf(tool_choice && !tools, 'tool_choice: needs tools', 'tool_choice');
  for (const tool of tools ?? []) if (tool.type === 'function') checkToolName(tool.function?.name);
  request.messages.forEach((message, index) => checkMessage(message, index, moreParts));
  checkToolResults(prompt.turns);
  checkJsonIsAskedFor(request.response_format?.type, prompt);
}

function checkMessage(
  { role, content, tool_calls }: ChatMessage,
  index: number,
  moreParts: string[],
): void {
  const param = `messages.${index}`;
  refuseIf(tool_calls?.length === 0, `${param}.tool_calls: the list is empty`, param);
  refuseIf(!content?.length && !tool_calls, `${param}.content: is required`, param);
  for (const part of content ?? []) {
    const allowed = [...(role === 'user' ? USER_PARTS : ['text', 'refusal']), ...moreParts];
    refuseIf(!allowed.includes(part.type), `${param}: ${role} cannot send ${part.type}`, param);
    if (part.type === 'image_url') checkImageUrl(part.image_url?.url);
    if (part.file) checkFile(part.file);
  }
}
