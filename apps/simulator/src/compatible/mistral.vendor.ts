import { hash } from 'node:crypto';
import type { ChatMessage } from '../openai/chat.request.js';
import { checkChat } from '../openai/chat.rules.js';
import { embeddingsEndpoint } from '../openai/embeddings.endpoint.js';
import { Refusal, refuseIf } from '../rules.js';
import type { Endpoint } from '../vendor.js';
import { compatible, hasPart, memberOf, unknownIn } from './compatible.js';

// The members of its request types: https://www.npmjs.com/package/@mistralai/mistralai
const MEMBERS = `model temperature top_p max_tokens stream stop random_seed metadata messages
  response_format tools tool_choice presence_penalty frequency_penalty min_tokens repetition_penalty
  top_k logprobs top_logprobs n prediction parallel_tool_calls reasoning_effort prompt_mode guardrails
  prompt_cache_key service_tier safe_prompt`;
const EMBEDDING_MEMBERS = 'model input metadata output_dimension output_dtype encoding_format';
const MESSAGE_MEMBERS: Partial<Record<string, string>> = {
  system: 'role content',
  user: 'role content',
  assistant: 'role content tool_calls prefix',
  tool: 'role content tool_call_id name',
};

/** https://github.com/mistralai/mistral-common/blob/main/src/mistral_common/protocol/instruct/validator.py */
const MAY_FOLLOW: Partial<Record<string, readonly string[]>> = {
  system: ['user', 'assistant', 'system'],
  user: ['user', 'assistant', 'system'],
  assistant: ['user', 'assistant', 'tool'],
  tool: ['assistant', 'tool'],
};
const CALL_ID = /^[a-zA-Z0-9]{9}$/;
/** https://www.npmjs.com/package/@ai-sdk/mistral */
const REASONS_ON_REQUEST = /^(magistral|mistral-(small|medium)-latest)/;

/** https://github.com/editor-code-assistant/eca/issues/231 */
function checkMembers(object: object | undefined, known: string, path = ''): void {
  const extra = unknownIn(object, known);
  if (extra) throw new Refusal('Extra inputs are not permitted', path + extra, undefined, 422);
}

function checkMessage(message: ChatMessage, index: number, all: ChatMessage[]): void {
  const { role, tool_calls: calls, tool_call_id: resultOf } = message;
  const known = MESSAGE_MEMBERS[role];
  if (!known) {
    throw new Refusal(`Input tag '${role}' is not expected`, `messages.${index}`, undefined, 422);
  }
  checkMembers(message, known, `messages.${index}.${role}.`);
  for (const call of calls ?? []) {
    checkMembers(
      call.function,
      'name arguments',
      `messages.${index}.${role}.tool_calls.0.function.`,
    );
  }
  for (const id of resultOf === undefined ? (calls ?? []).map((call) => call.id) : [resultOf]) {
    refuseIf(
      !CALL_ID.test(id),
      `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`,
    );
  }
  const before = all[index - 1]?.role;
  if (!before) return;
  refuseIf(!MAY_FOLLOW[before]?.includes(role), `Unexpected role '${role}' after role '${before}'`);
  refuseIf(
    index === all.length - 1 && role !== 'user' && role !== 'tool' && !message.prefix,
    `Expected last role User or Tool (or Assistant with prefix True) for serving but got ${role}`,
  );
}

const embeddings: Endpoint = (request) => {
  const body = request.body as object;
  checkMembers(body, EMBEDDING_MEMBERS);
  const dimensions = memberOf(body, 'output_dimension');
  return embeddingsEndpoint({ ...request, body: { ...body, dimensions } });
};

export const mistral = compatible({
  basePath: '/v1',
  endpoints: { '/embeddings': embeddings },
  check(request, prompt) {
    const { model, tools, reasoning_effort: effort } = request;
    checkMembers(request, MEMBERS);
    request.messages.forEach(checkMessage);
    if (tools?.some((tool) => !tool.function?.parameters)) {
      throw new Refusal('Field required', 'tools.0.function.parameters', undefined, 422);
    }
    refuseIf(hasPart(request, 'file'), 'A file must be given by its id.');
    const reasons = REASONS_ON_REQUEST.test(model);
    refuseIf(effort && !reasons, 'reasoning_effort is not enabled for this model');
    refuseIf(
      effort && effort !== 'none' && effort !== 'high',
      'reasoning_effort is not supported at this level',
    );
    checkChat(request, prompt, reasons ? ['thinking'] : []);
  },
  prompt: ({ reasoning_effort: effort }) => ({ wantsReasoning: effort === 'high' }),
  callId: (call) => hash('sha1', call.id('call')).slice(0, 9),
  // https://github.com/BerriAI/litellm/issues/16272
  reasoning: (reasoning, text) => ({
    content: [
      { type: 'thinking', thinking: [{ type: 'text', text: reasoning }] },
      ...(text ? [{ type: 'text', text }] : []),
    ],
  }),
  usageAtFinish: (usage) => ({ usage }),
  errorBody: ({ status, message, param = '', type, code = null }) => ({
    object: 'error',
    message:
      status === 422 ? { detail: [{ loc: ['body', ...param.split('.')], msg: message }] } : message,
    type,
    param: null,
    code,
  }),
});
