import { DEVELOPER_ROLE } from '#protocol';
import { compatibleVendor } from '../openai/compatible.js';

export const together = compatibleVendor({
  baseUrl: 'https://api.together.ai/v1',
  endpoints: ['embeddings', 'completions', 'rerank', 'speech', 'transcription'],
  keyedHosts: /(?:^|\.)together\.(?:ai|xyz)$/,
  seller: 'together',

  // https://www.npmjs.com/package/together-ai
  quirks: {
    refuses: new Set([DEVELOPER_ROLE]),
    lacks: ['documents', 'custom tools'],
    lacksNewerCapName: true,
    takesTopK: true,
    maxStopSequences: Infinity,
    thinking: { on: { reasoning: { enabled: true } }, off: { reasoning: { enabled: false } } },
    efforts: ['low', 'medium', 'high'],
    reasoningMembers: ['reasoning', 'reasoning_content'],
    refusesTokenIds: true,
    lacksBase64Vectors: true,
  },
});
