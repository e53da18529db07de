import { ollamaDialect } from '#protocol';
import type { Vendor } from '../../vendor.js';
import { commonKindOf } from '../common-errors.js';
import { keyedAccount } from '../keyed-account.js';
import { usualKindOf } from '../typed-errors.js';

const PATHS = { chat: '/api/chat', embeddings: '/api/embed' };
/** Its address for Chat Completions is often pasted as the base, but its own API is the one that we call. */
const API_SUFFIX = /\/(v1|api)\/?(?=\?|$)/;

export const ollama: Vendor = {
  needsApiKey: false,
  isFree: true,

  connect: ({ apiKey, baseUrl = 'http://127.0.0.1:11434' }) => {
    const host = baseUrl.replace(API_SUFFIX, '');
    const account = keyedAccount({ apiKey, baseUrl: host, paths: PATHS });
    const listModels = async () => {
      const { Ollama } = await import('ollama/browser');
      return (await new Ollama({ host, headers: account.headers }).list()).models.map(
        ({ name }) => name,
      );
    };
    return { ...account, listModels };
  },
  dialectFor: () => ollamaDialect,

  classify(error) {
    const { status, message } = error;
    if (status === 404 && /^model\b.*not found/.test(message)) return 'no_such_model';
    if (/does not support|missing data required for image input/.test(message)) {
      return 'lacks_feature';
    }
    if (status === 503 && /server busy|pending requests/.test(message)) return 'queue_full';
    return commonKindOf(error) ?? usualKindOf(status);
  },

  starter: {
    position: 6,
    variable: 'OLLAMA_BASE_URL',
    setting: 'baseUrl',
    modelId: 'local',
    model: { name: '${OLLAMA_MODEL:-llama3.2}', notice: 'Answered by a local model.' },
  },
};
