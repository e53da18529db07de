// The browser build, because the Node one reads a local file for any image string that names one.
import { Ollama } from 'ollama/browser';
import type { Adapter, ErrorKind } from './adapter.js';

const KINDS = new Map<number, ErrorKind>([
  [400, 'bad_request'],
  [401, 'bad_key'],
  [402, 'no_credit'],
  [403, 'forbidden'],
  [404, 'not_found'],
  [413, 'bad_request'],
  [429, 'rate_limit'],
  [503, 'overload'],
]);

export const ollamaAdapter: Adapter = {
  connect({ apiKey, baseUrl }, fetch) {
    const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : undefined;
    // Ollama's OpenAI-style address is often pasted here, but its own API is the one that we call.
    const client = new Ollama({ host: baseUrl?.replace(/\/(v1|api)\/?$/, ''), headers, fetch });
    return {
      chat: () => client.chat({ model: '' }),
      embeddings: () => client.embed({ model: '', input: '' }),
    };
  },

  kindOf({ status, message }) {
    if (status === 404 && /^model\b.*not found/.test(message)) return 'no_such_model';
    if (message.includes('exceeds the context length')) return 'context_length';
    if (/does not support|missing data required for image input/.test(message)) {
      return 'lacks_feature';
    }
    if (status === 503 && /server busy|pending requests/.test(message)) return 'queue_full';
    return KINDS.get(status) ?? 'server_error';
  },

  quotas: [],
};
