import { chatUsage } from '../openai/chat.endpoint.js';
import { checkChat } from '../openai/chat.rules.js';
import { refuseIf } from '../rules.js';
import { compatible, hasPart } from './compatible.js';

const TICKS_A_DOLLAR = 1e10;

export const xai = compatible({
  basePath: '/v1',
  check(request, prompt) {
    const { model, reasoning_effort: effort } = request;
    const refuseParameter = (isSent: unknown, name: string) =>
      refuseIf(isSent, `Model ${model} does not support parameter ${name}.`);
    // https://github.com/miaoxworld/NativeTavern/issues/83
    refuseParameter('presence_penalty' in request, 'presencePenalty');
    refuseParameter('frequency_penalty' in request, 'frequencyPenalty');
    // https://github.com/can1357/oh-my-pi/pull/7454
    refuseParameter(request.stop && !model.includes('non-reasoning'), 'stop');
    // https://github.com/BerriAI/litellm/pull/16265, https://www.npmjs.com/package/@ai-sdk/xai
    const isTaken = /^grok-4\.[3-9]/.test(model) && effort !== 'minimal' && effort !== 'max';
    refuseParameter(
      effort && (!isTaken || (effort === 'none' && model !== 'grok-4.3')),
      'reasoningEffort',
    );
    refuseIf(hasPart(request, 'file'), 'File content is not supported on /v1/chat/completions.');
    checkChat(request, prompt);
  },
  prompt: ({ model }) => ({ wantsReasoning: !model.includes('non-reasoning') }),
  // Only the total counts the reasoning: https://www.npmjs.com/package/@ai-sdk/xai
  usage: (usage, { cost = 0 }) => ({
    ...chatUsage(usage),
    completion_tokens: usage.output - usage.reasoning,
    cost_in_usd_ticks: Math.round(cost * TICKS_A_DOLLAR),
  }),
  errorBody: ({ message }) => ({ code: 'Client specified an invalid argument', error: message }),
  failures: {
    // https://github.com/openai/codex/issues/1352
    wrong_key: { status: 400, message: 'Incorrect API key provided: xa***b7.' },
    // https://github.com/continuedev/continue/issues/10373
    out_of_credit: {
      status: 429,
      message:
        'Your team 16f2151a-0000-4a80-8ad0-000000000000 has either used all available credits or reached its monthly spending limit.',
    },
    // https://github.com/cline/cline/issues/3120
    context_too_long: { status: 400, message: "This model's maximum prompt length is 131072." },
  },
});
