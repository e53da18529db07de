import { asAmount } from '#protocol';
import { compatibleVendor } from '../openai/compatible.js';

const TICKS_A_DOLLAR = 1e10;

export const xai = compatibleVendor({
  baseUrl: 'https://api.x.ai/v1',
  endpoints: ['responses', 'images'],
  keyedHosts: /(?:^|\.)x\.ai$/,
  modelNames: /^grok-/,
  seller: 'x-ai',

  quirks: {
    // Even at 0: https://github.com/miaoxworld/NativeTavern/issues/83
    refuses: new Set(['frequency_penalty', 'presence_penalty']),
    lacks: ['documents', 'custom tools'],
    // https://www.npmjs.com/package/@ai-sdk/xai
    billed: (usage) => asAmount(usage.cost_in_usd_ticks) / TICKS_A_DOLLAR,
  },

  // As a 429 or a 403: https://github.com/continuedev/continue/issues/10373
  errors: [[/^Your team \S+ has either used all available credits/, 'no_credit']],
});
