const KB = 1000;
const MB = 1000 * KB;

const words = (count) => Array.from({ length: count }, (_, index) => `word${index} `);
const streamOf = (chunks) => ({ stream: true, answer: { chunks }, marker: `word${chunks - 1} ` });
const stream = streamOf(200);
const paced = { ...stream, paceMs: 4 };
const thinking = { stream: true, answer: { reasoning: words(200), text: 'Hull' }, marker: 'Hull' };
const callOf = (given) => ({ toolCalls: [{ name: 'tide', arguments: given }] });
const toolCall = { answer: callOf({ port: 'Hull' }), marker: 'Hull' };
const toolStream = { stream: true, answer: callOf({ port: words(200).join('') }), marker: 'tide' };
const large = { promptBytes: 200 * KB, users: 10 };
const agent = { conversationBytes: 200 * KB, users: 10 };
/** 164 messages and 20 tools, translated, under every kind of limit. */
const codingAgent = {
  conversationBytes: 260 * KB,
  tools: 20,
  users: 10,
  provider: 'anthropic',
  tier: 'metered',
};
const few = { connections: 4, users: 4 };
const huge = { promptBytes: 2 * MB, ...few };
const image = { imageBytes: 5 * MB, ...few };
const embeddings = { api: 'embeddings', marker: '"embedding"' };
const batch = { ...embeddings, texts: 100, promptBytes: 2 * KB, ...few };
const plain = { goal: 8, least: 5 };
const translated = { goal: 6, least: 4 };
const seawallOnly = { only: ['seawall'] };

/** From a caller's API to a provider. */
const PATHS = {
  messages: { api: 'messages', provider: 'anthropic' },
  responses: { api: 'responses' },
  'chat-to-anthropic': { provider: 'anthropic', ...translated },
  'chat-to-ollama': { provider: 'ollama', ...translated },
  'messages-to-openai': { api: 'messages', ...seawallOnly },
  'responses-to-anthropic': { api: 'responses', provider: 'anthropic', ...seawallOnly },
};

const CLAUDE = 'claude-sonnet-5-6';
/** `model` is the name that chooses a cloud's dialect. */
const CLOUD_PATHS = {
  'chat-to-azure': { provider: 'azure' },
  // The simulator would refuse Portkey's tool history, which lacks signatures and the results' names.
  'chat-to-gemini': { provider: 'gemini', model: 'gemini-3.8-flash', lenient: true, ...translated },
  'chat-to-converse': { provider: 'bedrock', model: 'us.amazon.nova-2-lite-v1:0', ...translated },
  'chat-to-deepseek': { provider: 'deepseek', model: 'deepseek-v4-pro' },
  'messages-to-bedrock': { api: 'messages', provider: 'bedrock', model: CLAUDE, ...seawallOnly },
  'messages-to-vertex': { api: 'messages', provider: 'vertex', model: CLAUDE, ...seawallOnly },
  'responses-to-vertex': {
    api: 'responses',
    provider: 'vertex',
    model: 'gemini-3.8-flash',
    ...seawallOnly,
  },
};

const SOUND = 'la '.repeat(5000);
const picture = (bytes) => ({ answer: { chunks: ['x'.repeat(bytes * 0.75)] }, marker: 'eHh4' });
const noPortkey = { only: ['seawall', 'floor'] };
const gemini = {
  api: 'gemini',
  provider: 'gemini',
  model: 'gemini-3.8-flash',
  lenient: true,
  ...noPortkey,
};

/** Each of the other APIs: what its requests share, a small one and a large one. */
const OTHER_APIS = {
  transcription: [{}, { uploadBytes: 20 * KB }, { uploadBytes: 5 * MB, ...few }],
  speech: [
    { marker: 'la la' },
    { answer: { chunks: [SOUND] } },
    { promptBytes: 4 * KB, answer: { chunks: Array(130).fill(SOUND) }, ...few },
  ],
  images: [{}, picture(20 * KB), { ...picture(3 * MB), ...few }],
  'image-edits': [
    noPortkey,
    { ...picture(20 * KB), uploadBytes: 20 * KB },
    { ...picture(3 * MB), uploadBytes: 5 * MB, ...few },
  ],
  moderation: [{ marker: 'flagged' }, {}, { texts: 100, ...large, promptBytes: 2 * KB }],
  rerank: [
    { marker: 'relevance_score', ...noPortkey },
    { texts: 5 },
    { texts: 100, ...large, promptBytes: 2 * KB },
  ],
  completions: [{ answer: { text: 'From the simulated provider.' } }, {}, { ...large, ...stream }],
  gemini: [gemini, {}, { ...agent, ...stream }],
  'gemini-to-anthropic': [
    { api: 'gemini', provider: 'anthropic', ...noPortkey },
    {},
    { ...agent, ...stream },
  ],
  'gemini-count': [{ ...gemini, api: 'gemini-count', marker: 'totalTokens' }, {}, agent],
};

const onOtherApis = (size, place) =>
  Object.fromEntries(
    Object.entries(OTHER_APIS).map(([api, settings]) => [
      `${api}-${size}`,
      { api, ...settings[0], ...settings[place] },
    ]),
  );

const onClouds = (name, settings, bars) =>
  Object.fromEntries(
    Object.entries(CLOUD_PATHS).map(([path, way]) => [
      `${path}-${name}`,
      { ...settings, ...bars, ...way },
    ]),
  );

/** One kind of request under its own name through Chat Completions, and then on every other path. */
function onEveryPath(name, settings, bars) {
  const others = Object.entries(PATHS).map(([path, way]) => [
    `${path}-${name}`,
    { ...settings, ...bars, ...way },
  ]);
  return { [name]: { ...settings, ...bars }, ...Object.fromEntries(others) };
}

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

export const HEADLINE = ['agent', 'agent-paced', 'small', 'prompt-200kb', 'stream'];

/** One process serves them all, so those that swell its memory come last. */
export const SCENARIOS = Object.entries({
  ...onEveryPath('small', {}, plain),
  ...onClouds('small', {}, plain),
  'chat-to-qwen-small': { provider: 'qwen', ...translated },
  ...onOtherApis('small', 1),
  'small-alone': { connections: 1 },
  ...onEveryPath('tool-call', toolCall),
  embeddings,
  'embeddings-to-ollama': { provider: 'ollama', ...embeddings, ...seawallOnly },
  simple: { api: 'simple', ...seawallOnly },
  'session-turn': { api: 'simple', session: 'bench', ...seawallOnly },
  'guarded-small': { route: { guards: ['secrets'] }, ...seawallOnly },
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

  ...onEveryPath('stream', stream, plain),
  ...onClouds('stream', stream, plain),
  'simple-stream': { api: 'simple', ...stream, ...seawallOnly },
  'stream-2k': { ...streamOf(2000), beside: 'stream', ...seawallOnly },
  ...onEveryPath('thinking-stream', thinking, plain),
  ...onEveryPath('tool-stream', toolStream, plain),
  ...onEveryPath('stream-paced', paced),

  agent: { ...codingAgent, ...translated },
  'agent-paced': { ...codingAgent, ...streamOf(100), paceMs: 20, connections: 100 },
  ...onEveryPath('prompt-200kb', large, plain),
  'simple-prompt-200kb': { api: 'simple', ...large, ...seawallOnly },
  'chinese-200kb': { chineseBytes: 200 * KB, users: 10, ...plain },
  ...onEveryPath('agent-200kb', agent, plain),
  ...onClouds('agent-200kb', agent, plain),
  'embeddings-batch': batch,
  'embeddings-to-ollama-batch': { provider: 'ollama', ...batch, ...seawallOnly },
  'guarded-agent-200kb': { ...agent, route: { guards: ['secrets'] }, ...seawallOnly },
  ...onOtherApis('large', 2),
  ...onEveryPath('prompt-2mb', huge),
  ...onEveryPath('image-5mb', image),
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
