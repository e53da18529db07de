import { chatUsage } from '../openai/chat.endpoint.js';
import type { ChatMessage } from '../openai/chat.request.js';
import { checkChat } from '../openai/chat.rules.js';
import { embeddingsEndpoint } from '../openai/embeddings.endpoint.js';
import { Refusal, refuseIf } from '../rules.js';
import { sign } from '../signature.js';
import { compatible, memberOf } from './compatible.js';

const OWN_CALL = 'tool';
const FORMAT = { format: 'google-gemini-v1', index: 0 };

/** https://openrouter.ai/docs/guides/best-practices/reasoning-tokens, https://github.com/massgen/MassGen/issues/624 */
function checkDetails({ tool_calls: calls, reasoning_details: details }: ChatMessage): void {
  const id = calls?.[0]?.id;
  if (!id?.startsWith(`${OWN_CALL}_`)) return;
  const isSigned = (detail: unknown) => memberOf(detail, 'data') === sign(id);
  refuseIf(
    !Array.isArray(details) || !details.some(isSigned),
    'Gemini models require OpenRouter reasoning details to be preserved in each request.',
  );
}

/** It plays a Gemini model behind OpenRouter, whatever the name. */
export const openrouter = compatible({
  basePath: '/api/v1',
  endpoints: { '/embeddings': embeddingsEndpoint },
  check(request, prompt, { allowedTokens = Infinity }) {
    checkChat(request, prompt);
    request.messages.forEach(checkDetails);
    // https://github.com/can1357/oh-my-pi/issues/9569
    if ((prompt.maxTokens ?? 0) <= allowedTokens) return;
    throw new Refusal(
      `This request requires more credits, or fewer max_tokens. You requested up to ${prompt.maxTokens ?? 0} tokens, but can only afford ${allowedTokens}.`,
      undefined,
      undefined,
      402,
    );
  },
  prompt: ({ reasoning_effort: effort = 'none' }) => ({ wantsReasoning: effort !== 'none' }),
  callId: (call) => call.id(OWN_CALL),
  reasoning: (text) => ({
    reasoning: text,
    reasoning_details: [{ type: 'reasoning.text', text, ...FORMAT }],
  }),
  signature({ reasoning, toolCalls }, isStream) {
    const [id = '', text] = [toolCalls[0]?.id(OWN_CALL), reasoning.join('')];
    const thought = isStream || text === '' ? [] : [{ type: 'reasoning.text', text, ...FORMAT }];
    return {
      reasoning_details: [
        ...thought,
        { type: 'reasoning.encrypted', id, data: sign(id), ...FORMAT },
      ],
    };
  },
  // https://www.npmjs.com/package/@openrouter/sdk
  usage: (usage, { cost = 0, ownKeyCost }) => ({
    ...chatUsage(usage),
    cost,
    is_byok: ownKeyCost !== undefined,
    cost_details: { upstream_inference_cost: ownKeyCost ?? cost },
  }),
  errorBody: ({ status, message }) => ({
    error: { code: status, message },
    user_id: 'user_2simulated9X',
  }),
  failures: { out_of_credit: { status: 402, message: 'Insufficient credits.' } },
});
