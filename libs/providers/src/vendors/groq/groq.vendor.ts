import { DEVELOPER_ROLE, OPTIONAL_MEMBERS } from '#protocol';
import { compatibleVendor } from '../openai/compatible.js';

const TAKEN = ['user', 'service_tier'];

export const groq = compatibleVendor({
  baseUrl: 'https://api.groq.com/openai/v1',
  endpoints: ['responses', 'speech', 'transcription'],
  keyedHosts: /(?:^|\.)groq\.com$/,
  modelNames: /^llama-[\d.]+-\d+b-(?:instant|versatile)$/,
  seller: 'groq',

  // https://www.npmjs.com/package/groq-sdk
  quirks: {
    // https://github.com/laravel/ai/pull/1025
    hidesDuration: true,
    refuses: new Set([
      ...[DEVELOPER_ROLE, 'top_k', 'frequency_penalty', 'presence_penalty'],
      ...OPTIONAL_MEMBERS.filter((member) => !TAKEN.includes(member)),
    ]),
    lacks: [
      'documents',
      'custom tools',
      'more than 128 tools',
      'n',
      'logprobs',
      'logit_bias',
      // https://www.npmjs.com/package/@ai-sdk/groq
      'a JSON format beside tools',
    ],
    // https://github.com/janhq/jan/issues/8136
    messageMembers: new Set([
      'role',
      'content',
      'name',
      'reasoning',
      'tool_calls',
      'tool_call_id',
      'function_call',
    ]),
    reasoningMembers: ['reasoning'],
  },

  errors: [
    // https://github.com/groq/groq-typescript/issues/28
    [/^(?:tool_use|json_validate|output_parse)_failed$/, 'bad_output'],
    // These come as a 400 or a 403.
    [/^blocked_api_access$/, 'no_credit'],
    [/^model_(?:decommissioned|terms_required|permission_blocked_\w+)$/, 'no_such_model'],
    // A 498, for the flex tier alone.
    [/^capacity_exceeded$/, 'feature_rate_limit'],
  ],
});
