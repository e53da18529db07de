const KB = 1000;
const MB = 1000 * KB;

const streamOf = (chunks) => ({ stream: true, answer: { chunks }, marker: `word${chunks - 1} ` });
const stream = streamOf(200);
const large = { promptBytes: 200 * KB, users: 10 };
const agent = { conversationBytes: 200 * KB, users: 10 };
const huge = { connections: 4, users: 4 };
const toolCall = {
  answer: { toolCalls: [{ name: 'tide', arguments: { port: 'Hull' } }] },
  marker: 'Hull',
};
const embeddings = { api: 'embeddings', marker: '"embedding"' };
const translated = { goal: 3, least: 2 };
const seawallOnly = { only: ['seawall'] };

/**
 * Fills in a scenario.
 * - `api` is what the caller speaks, and `provider` the type that answers.
 * - `answer` is a simulator behaviour, and `paceMs` the time between its events after the
 *   first `atOnce`.
 * - `status` and `marker` are what every reply must have; `replyHeaders` are checked on one.
 * - `goal` and `least` are how many times less CPU than Portkey's it should take.
 * - `beside` names the scenario that it is compared with, and so takes turns with.
 */
export const scenario = (name, settings) => ({
  name,
  api: 'chat',
  provider: 'openai',
  connections: 32,
  users: 100,
  tier: 'ample',
  status: 200,
  marker: 'simulated provider',
  ...settings,
});

export const HEADLINE = ['small', 'prompt-200kb', 'stream'];

/** One process serves them all, so those that swell its memory come last. */
export const SCENARIOS = Object.entries({
  small: { goal: 5, least: 3 },
  'small-alone': { connections: 1 },
  'tool-call': toolCall,
  embeddings,
  messages: { api: 'messages', provider: 'anthropic' },
  responses: { api: 'responses' },
  simple: { api: 'simple', ...seawallOnly },
  'session-turn': { api: 'simple', session: 'bench', ...seawallOnly },
  'every-limit': { tier: 'metered', ...seawallOnly },
  'cache-hit': {
    route: { cache: { ttl: '1h' } },
    staysInGateway: true,
    replyHeaders: { 'x-seawall-cache': 'hit' },
    ...seawallOnly,
  },
  refusal: {
    tier: 'spent',
    status: 429,
    marker: 'error',
    staysInGateway: true,
    beside: 'small',
    ...seawallOnly,
  },
  'open-breaker': {
    behindOpenBreaker: true,
    replyHeaders: { 'x-seawall-fallback-reason': 'circuit_open' },
    ...seawallOnly,
  },
  'users-1k': { users: 1000, ...seawallOnly },
  'users-10k': { users: 10_000, beside: 'users-1k', ...seawallOnly },
  'routes-100': { routes: 100, ...seawallOnly },
  'routes-1k': { routes: 1000, ...seawallOnly },

  'chat-to-anthropic': { provider: 'anthropic', ...translated },
  'chat-to-anthropic-tool-call': { provider: 'anthropic', ...toolCall, ...translated },
  'chat-to-qwen': { provider: 'qwen', ...translated },
  'chat-to-ollama': { provider: 'ollama', ...translated },
  'embeddings-to-ollama': { provider: 'ollama', ...embeddings, ...seawallOnly },
  'messages-to-openai': { api: 'messages', ...seawallOnly },
  'responses-to-anthropic': { api: 'responses', provider: 'anthropic', ...seawallOnly },

  stream: { ...stream, goal: 6, least: 4 },
  'stream-paced': { ...stream, paceMs: 4 },
  'stream-2k': { ...streamOf(2000), beside: 'stream', ...seawallOnly },
  'messages-stream': { api: 'messages', provider: 'anthropic', ...stream },
  'responses-stream': { api: 'responses', ...stream },
  'chat-to-anthropic-stream': { provider: 'anthropic', ...stream, ...translated },
  'chat-to-ollama-stream': { provider: 'ollama', ...stream, ...translated },
  'messages-to-openai-stream': { api: 'messages', ...stream, ...seawallOnly },
  'responses-to-anthropic-stream': {
    api: 'responses',
    provider: 'anthropic',
    ...stream,
    ...seawallOnly,
  },

  'prompt-200kb': { ...large, goal: 5, least: 3 },
  'chat-to-anthropic-200kb': { provider: 'anthropic', ...large, ...translated },
  'chinese-200kb': { chineseBytes: 200 * KB, users: 10, goal: 5, least: 3 },
  'agent-200kb': { ...agent, goal: 5, least: 3 },
  'chat-to-anthropic-agent-200kb': { provider: 'anthropic', ...agent, ...translated },
  'prompt-2mb': { promptBytes: 2 * MB, ...huge },
  'image-5mb': { imageBytes: 5 * MB, ...huge },
  'chat-to-anthropic-image-5mb': {
    provider: 'anthropic',
    imageBytes: 5 * MB,
    ...huge,
    ...translated,
  },
}).map(([name, settings]) => scenario(name, settings));

/** Groups the scenarios that are measured in turns, since the machine's speed drifts over minutes. */
export function inTurns(scenarios) {
  const leads = scenarios.filter(({ beside }) => !scenarios.some(({ name }) => name === beside));
  return leads.map((lead) => [lead, ...scenarios.filter(({ beside }) => beside === lead.name)]);
}

/** Pairs of scenarios, the second with ten times as much of one thing. */
export const TENFOLD = {
  prompt: ['prompt-200kb', 'prompt-2mb'],
  chunks: ['stream', 'stream-2k'],
  users: ['users-1k', 'users-10k'],
  routes: ['routes-100', 'routes-1k'],
};
