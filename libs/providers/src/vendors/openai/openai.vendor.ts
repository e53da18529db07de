import type { Model } from '#config';
import { isConversation, type ModelRequest } from '#core';
import { chatDialect, RESPONSES_API, responsesDialect, TOOLS_ON_CHAT } from '#protocol';
import type { Vendor } from '../../vendor.js';
import {
  classifyCompatible,
  compatibleAccount,
  COMPATIBLE_PATHS,
  COMPATIBLE_QUOTAS,
} from './compatible.js';

export const PATHS = { ...COMPATIBLE_PATHS, compaction: '/responses/compact' };

const FOREIGN_CODE = /^(invalid_encrypted_content|previous_response_not_found)$/;
/** https://github.com/vercel/ai/issues/7543 and https://github.com/openai/openai-agents-python/issues/1611 */
const FOREIGN_ITEM = /^Item (with id '[^']*' not found|'[^']*' of type '\w+' was provided without)/;
const KEEPS_NOTHING = /^Previous response cannot be used for this organization/;
/** A 401 or a 403, although a restricted key may be good for every other API. */
const KEY_LACKS_API = /\bMissing scopes: api\./;
/** It names a field of the request, but the cause is the account. */
const UNVERIFIED = /^Your organization must be verified to (?:stream|generate)/;

export const openai: Vendor = {
  isGeneric: true,
  needsApiKey: true,
  keyedHosts: /(?:^|\.)openai\.com$/,
  checkBaseUrl: ({ hostname, pathname }) =>
    hostname === 'api.openai.com' && pathname === '/'
      ? 'It lacks its version. Add /v1.'
      : undefined,
  apis: ['chat', 'responses'],
  seller: 'openai',
  storesStateFor: [chatDialect.name, responsesDialect.name],

  connect: ({ apiKey, baseUrl = 'https://api.openai.com/v1' }) =>
    compatibleAccount(apiKey, baseUrl, PATHS),
  dialectFor: (model, request, refused) =>
    usesResponses(model, request, refused) ? responsesDialect : chatDialect,
  classify(error) {
    const { status, code, message } = error;
    if (FOREIGN_CODE.test(code) || FOREIGN_ITEM.test(message) || KEEPS_NOTHING.test(message)) {
      return 'foreign_state';
    }
    if (status !== 400 && KEY_LACKS_API.test(message)) return 'not_found';
    return UNVERIFIED.test(message) ? 'lacks_feature' : classifyCompatible(error);
  },
  quotas: COMPATIBLE_QUOTAS,

  starter: {
    position: 1,
    variable: 'OPENAI_API_KEY',
    setting: 'apiKey',
    modelId: 'gpt',
    model: { name: 'gpt-6.2-sol' },
    clientModels: 'gpt-*',
    clientSetUp: (url, key) => [
      `export OPENAI_BASE_URL=${url}/v1 OPENAI_API_KEY=${key} CODEX_API_KEY=${key}`,
      `codex exec -c openai_base_url=${url}/v1 'Say hello'`,
    ],
  },
};

function usesResponses(model: Model, request: ModelRequest, refused: ReadonlySet<string>): boolean {
  if (model.api) return model.api === 'responses';
  if (refused.has(TOOLS_ON_CHAT)) return true;
  // A compatible server, or a proxy in front of the model, may have Chat Completions alone.
  if (refused.has(RESPONSES_API)) return false;
  if (request.dialect === responsesDialect.name) return true;
  if (!model.traits.toolsNeedResponses || !isConversation(request)) return false;
  const turnsReasoningOff =
    request.dialect === chatDialect.name &&
    request.reasoning?.enabled === false &&
    model.traits.thinking !== 'always';
  return request.tools.length > 0 && !turnsReasoningOff;
}
