import { randomBytes } from 'node:crypto';
import { agentConversation, chinese } from './conversation.js';
import { asGemini, asMessages, asResponses } from './dialects.js';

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
  if (scenario.conversationBytes) {
    return agentConversation(scenario.conversationBytes, scenario.tools);
  }
  const messages = [{ role: 'user', content: contentOf(scenario) }];
  return { messages, tools: scenario.answer?.toolCalls && [tideTool] };
}

const textsOf = (scenario) =>
  scenario.texts ? Array(scenario.texts).fill(promptOf(scenario)) : promptOf(scenario);

const BOUNDARY = 'bench-boundary';

function formOf(fields, [name, filename, type], { uploadBytes }) {
  const head = (field) => `--${BOUNDARY}\r\nContent-Disposition: form-data; name="${field}"`;
  const texts = Object.entries(fields).map(([field, text]) => `${head(field)}\r\n\r\n${text}\r\n`);
  return Buffer.concat([
    Buffer.from(
      `${texts.join('')}${head(name)}; filename="${filename}"\r\nContent-Type: ${type}\r\n\r\n`,
    ),
    randomBytes(uploadBytes),
    Buffer.from(`\r\n--${BOUNDARY}--\r\n`),
  ]);
}

const ofOpenAi = (path, body) => ({ path, native: 'openai', body });

/**
 * Each API that a caller can use: its path, the provider type that speaks it, and its body.
 * `ending` is in a stream only once it is whole.
 */
export const APIS = {
  chat: {
    path: '/v1/chat/completions',
    ending: '"finish_reason":"',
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
    ending: 'message_stop',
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
    ending: 'response.completed',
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
  gemini: {
    path: ({ stream }, model) =>
      `/v1beta/models/${model}:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`,
    ending: '"finishReason"',
    native: 'gemini',
    body: (scenario) => asGemini(conversationOf(scenario)),
  },
  'gemini-count': {
    path: (_, model) => `/v1beta/models/${model}:countTokens`,
    native: 'gemini',
    body: (scenario) => ({ contents: asGemini(conversationOf(scenario)).contents }),
  },
  transcription: ofOpenAi('/v1/audio/transcriptions', (scenario, model) =>
    formOf({ model }, ['file', 'talk.mp3', 'audio/mpeg'], scenario),
  ),
  speech: ofOpenAi('/v1/audio/speech', (scenario, model) => ({
    model,
    input: promptOf(scenario),
    voice: 'alloy',
  })),
  images: ofOpenAi('/v1/images/generations', (scenario, model) => ({
    model,
    prompt: promptOf(scenario),
    response_format: 'b64_json',
  })),
  'image-edits': ofOpenAi('/v1/images/edits', (scenario, model) =>
    formOf(
      { model, prompt: 'A hat', response_format: 'b64_json' },
      ['image', 'cat.png', 'image/png'],
      scenario,
    ),
  ),
  moderation: ofOpenAi('/v1/moderations', (scenario, model) => ({
    model,
    input: textsOf(scenario),
  })),
  rerank: ofOpenAi('/v1/rerank', (scenario, model) => ({
    model,
    query: 'high water',
    documents: textsOf(scenario),
  })),
  completions: {
    ...ofOpenAi('/v1/completions', (scenario, model) => ({
      model,
      prompt: promptOf(scenario),
      stream: scenario.stream,
    })),
    ending: '"finish_reason":"',
  },
  simple: {
    path: '/api/chat',
    ending: 'event: done',
    body: (scenario, route) => ({
      route,
      message: promptOf(scenario),
      sessionId: scenario.session,
      stream: scenario.stream,
    }),
  },
};

export function requestTo(origin, scenario, { api = scenario.api, model = 'bench', headers } = {}) {
  const { path, body: bodyOf, ending } = APIS[api];
  const body = bodyOf(scenario, model);
  const isForm = Buffer.isBuffer(body);
  const type = isForm ? `multipart/form-data; boundary=${BOUNDARY}` : 'application/json';
  return {
    url: origin + (typeof path === 'string' ? path : path(scenario, model)),
    headers: { 'content-type': type, ...headers },
    body: isForm ? body : JSON.stringify(body),
    ending: scenario.stream ? ending : '',
  };
}
