import {
  DEVELOPER_ROLE,
  LATER_SYSTEM,
  OPTIONAL_MEMBERS,
  USER_AFTER_TOOL,
  USUAL_CALL_IDS,
} from '#protocol';
import { compatibleVendor } from '../openai/compatible.js';

const TAKEN = ['metadata', 'prediction', 'prompt_cache_key'];

export const mistral = compatibleVendor({
  baseUrl: 'https://api.mistral.ai/v1',
  endpoints: ['embeddings', 'moderation', 'transcription'],
  keyedHosts: /(?:^|\.)mistral\.ai$/,
  modelNames:
    /^(?:(?:mi|mini|magi|code|dev)stral|pixtral|voxtral)-(?:[a-z\d]+-)?(?:latest|embed|\d{4}|\d(?:[-.]\d)?|flash|nano)$/,
  seller: 'mistral',

  // https://www.npmjs.com/package/@mistralai/mistralai has every member that it takes, and any other is a 422.
  quirks: {
    refuses: new Set([
      // Its streams end with their usage unasked.
      ...['max_completion_tokens', 'stream_options'],
      ...OPTIONAL_MEMBERS.filter((member) => !TAKEN.includes(member)),
      // https://github.com/mistralai/mistral-common/blob/main/src/mistral_common/protocol/instruct/validator.py
      ...[DEVELOPER_ROLE, LATER_SYSTEM, USER_AFTER_TOOL, USUAL_CALL_IDS],
    ]),
    renames: { seed: 'random_seed', dimensions: 'output_dimension' },
    lacks: ['documents', 'custom tools', 'logit_bias'],
    takesTopK: true,
    maxStopSequences: Infinity,
    messageMembers: new Set(['role', 'content', 'tool_calls', 'tool_call_id', 'prefix']),
    needsParameters: true,
    reasoningMembers: ['content'],
    refusesTokenIds: true,
  },

  // A 400. The first is the code of `invalid_model`.
  errors: [[/^(?:1500|unknown_model)$/, 'no_such_model']],
});
