import { randomBytes } from 'node:crypto';
import { agentConversation, chinese } from './conversation.js';
import { asMessages, asResponses } from './dialects.js';

const SENTENCE = 'The harbour master wrote "high water at 6:40" in the log, and went home.\n';

const tideTool = {
  type: 'function',
  function: {
    name: 'tide',
    description: 'Looks up the next high water.',
    parameters: { type: 'object', properties: { port: { type: 'string' } }, required: ['port'] },
  },
};

const promptOf = ({ promptBytes = 60 }) =>
  SENTENCE.repeat(Math.ceil(promptBytes / SENTENCE.length)).slice(0, promptBytes);

function contentOf(scenario) {
  if (scenario.chineseBytes) return chinese(scenario.chineseBytes);
  if (!scenario.imageBytes) return promptOf(scenario);
  const url = `data:image/png;base64,${randomBytes(scenario.imageBytes * 0.75).toString('base64')}`;
  return [
    { type: 'text', text: promptOf(scenario) },
    { type: 'image_url', image_url: { url } },
  ];
}

function conversationOf(scenario) {
  if (scenario.conversationBytes) return agentConversation(scenario.conversationBytes);
  const messages = [{ role: 'user', content: contentOf(scenario) }];
  return { messages, tools: scenario.answer?.toolCalls && [tideTool] };
}

const textsOf = (scenario) =>
  scenario.texts ? Array(scenario.texts).fill(promptOf(scenario)) : promptOf(scenario);

/** Each API that a caller can use: its path, the provider type that speaks it, and its body. */
export const APIS = {
  chat: {
    path: '/v1/chat/completions',
    native: 'openai',
    body: (scenario, model) => ({
      model,
      ...conversationOf(scenario),
      // Portkey sends Anthropic no cap of its own.
      max_tokens: scenario.provider === 'anthropic' ? 4096 : undefined,
      stream: scenario.stream,
    }),
  },
  messages: {
    path: '/v1/messages',
    native: 'anthropic',
    body: (scenario, model) => ({
      model,
      max_tokens: 4096,
      ...asMessages(conversationOf(scenario)),
      stream: scenario.stream,
    }),
  },
  responses: {
    path: '/v1/responses',
    native: 'openai',
    body: (scenario, model) => ({
      model,
      ...asResponses(conversationOf(scenario)),
      stream: scenario.stream,
    }),
  },
  embeddings: {
    path: '/v1/embeddings',
    native: 'openai',
    body: (scenario, model) => ({ model, input: textsOf(scenario), dimensions: 1536 }),
  },
  simple: {
    path: '/api/chat',
    body: (scenario, route) => ({
      route,
      message: promptOf(scenario),
      sessionId: scenario.session,
      stream: scenario.stream,
    }),
  },
};

export function requestTo(origin, scenario, { api = scenario.api, model = 'bench', headers } = {}) {
  return {
    url: origin + APIS[api].path,
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(APIS[api].body(scenario, model)),
  };
}
