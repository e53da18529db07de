import { DEVELOPER_ROLE } from '#protocol';
import { compatibleVendor } from '../openai/compatible.js';

export const deepseek = compatibleVendor({
  baseUrl: 'https://api.deepseek.com',
  endpoints: ['responses'],
  keyedHosts: /(?:^|\.)deepseek\.com$/,
  modelNames: /^deepseek-(?:chat|reasoner|flash|pro|v\d[\d.]*-(?:flash|pro))(?:-[a-z\d-]+)?$/,
  seller: 'deepseek',

  // https://www.npmjs.com/package/@ai-sdk/deepseek
  quirks: {
    refuses: new Set([DEVELOPER_ROLE, 'seed', 'frequency_penalty', 'presence_penalty']),
    lacks: ['documents', 'JSON schemas', 'custom tools', 'n'],
    lacksNewerCapName: true,
    maxStopSequences: 16,
    // https://api-docs.deepseek.com/guides/thinking_mode
    thinking: { on: { thinking: { type: 'enabled' } }, off: { thinking: { type: 'disabled' } } },
    efforts: ['low', 'high', 'max'],
    reasoningMembers: ['reasoning_content'],
    // https://github.com/deepseek-ai/DeepSeek-V3/issues/1376
    refusesForcedToolWhileThinking: true,
  },

  errors: [
    [
      /^This response_format type is unavailable|unknown variant `(?:image_url|file)`/,
      'lacks_feature',
    ],
  ],
});
