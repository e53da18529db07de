import type { JsonObject } from '#core';
import { asAmount, asObject } from '#protocol';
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
    billed: billedBy,
    takesTopK: true,
    takesCacheControl: true,
    efforts: ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'],
    reasoningMembers: ['reasoning'],
  },

  errors: [
    // A 404, although the model is there for other requests: https://openrouter.ai/docs/api-reference/errors
    [/^No endpoints found that (?:support|can handle)/, 'lacks_feature'],
    // A 403.
    [/^Key limit exceeded\b/, 'no_credit'],
  ],
});

/** With the account's own key at a provider, `cost` is only the router's fee: https://github.com/DataDog/dd-trace-py/pull/19324 */
function billedBy({ cost, is_byok, cost_details }: JsonObject): number {
  const upstream = is_byok === true ? asObject(cost_details).upstream_inference_cost : undefined;
  return asAmount(cost) + asAmount(upstream);
}
