import { compatibleVendor } from '../openai/compatible.js';

export const openrouter = compatibleVendor({
  baseUrl: 'https://openrouter.ai/api/v1',
  endpoints: ['responses', 'embeddings'],
  keyedHosts: /(?:^|\.)openrouter\.ai$/,
  seller: 'openrouter',

  // https://www.npmjs.com/package/@openrouter/sdk
  quirks: {
    // With it a caller could reach models that are not on its route, at prices that no budget has reserved.
    refuses: new Set(['models']),
    billed: { member: 'cost', perDollar: 1 },
    takesTopK: true,
    takesCacheControl: true,
    efforts: ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'],
    reasoningMembers: ['reasoning'],
  },

  // A 404, although the model is there for other requests: https://openrouter.ai/docs/api-reference/errors
  errors: [[/^No endpoints found that (?:support|can handle)/, 'lacks_feature']],
});
