import { afterAll, expect, it } from '@jest/globals';
import { learnAddresses } from './addresses.js';

const original = process.env;
afterAll(() => void (process.env = original));

process.env = Object.fromEntries(
  ['OPENAI', 'ANTHROPIC'].flatMap((vendor) => [
    [`${vendor}_BASE_URL`, 'http://stray.invalid'],
    [`${vendor}_CUSTOM_HEADERS`, 'x-stray: stray'],
    ...['API_KEY', 'ADMIN_KEY', 'AUTH_TOKEN', 'ORG_ID', 'PROJECT_ID'].map((name) => [
      `${vendor}_${name}`,
      'stray',
    ]),
  ]),
);

const chatAddress = async (provider) =>
  (await learnAddresses({ headers: {}, ...provider })).get('chat');

it.each([
  ['openai', 'https://api.openai.com/v1/chat/completions'],
  ['anthropic', 'https://api.anthropic.com/v1/messages'],
  ['qwen', 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1/chat/completions'],
  ['ollama', 'http://127.0.0.1:11434/api/chat'],
])(
  "takes %s's address from its SDK and the config, and nothing from the environment",
  async (type, url) => {
    const { origin, path, headers } = await chatAddress({ type, apiKey: 'own-key' });
    expect(origin + path).toBe(url);
    expect(headers).toMatchObject({
      authorization: 'Bearer own-key',
      'content-type': 'application/json',
    });
    expect(JSON.stringify(headers)).not.toContain('stray');
  },
);

it.each(['openai', 'anthropic', 'qwen', 'ollama'])(
  'sends %s no key where the config has none',
  async (type) => {
    const { headers } = await chatAddress({ type, baseUrl: 'http://localhost:1' });
    expect(Object.keys(headers).filter((name) => /auth|key/.test(name))).toEqual([]);
  },
);

it("keeps a base URL's query and adds the config's headers, as Azure needs", async () => {
  const address = await chatAddress({
    type: 'openai',
    baseUrl: 'https://a.example/openai/v1/?api-version=1',
    headers: { 'API-Key': 'k' },
  });
  expect(address).toMatchObject({
    path: '/openai/v1/chat/completions?api-version=1',
    headers: { 'api-key': 'k' },
  });
});
