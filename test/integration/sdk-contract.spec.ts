// Each vendor states its own URLs and headers. This holds them to what its SDK sends.
import Anthropic from '@anthropic-ai/sdk';
import { afterAll, describe, expect, it } from '@jest/globals';
import { Ollama } from 'ollama';
import OpenAI from 'openai';
import { VENDORS } from '#providers';
import { modelOf } from '../../libs/protocol/test/kit.js';
import { ProviderClient } from '../../libs/providers/src/provider-client.js';
import { startHttpServer } from '../support/index.js';

const KEY = 'own-key';
const messages = [{ role: 'user', content: 'hi' }];

const original = process.env;
afterAll(() => void (process.env = original));
// The SDKs would take a key or an address from it.
process.env = {};

const SDKS = {
  openai: {
    connect: (baseURL) => new OpenAI({ apiKey: KEY, baseURL }),
    baseUrlOf: (sdk) => sdk.baseURL,
    chat: (sdk) => sdk.chat.completions.create({ model: 'm', messages }),
    responses: (sdk) => sdk.responses.create({ model: 'm', input: 'hi' }),
    embeddings: (sdk) => sdk.embeddings.create({ model: 'm', input: 'hi' }),
  },
  anthropic: {
    connect: (baseURL) => new Anthropic({ apiKey: KEY, baseURL }),
    baseUrlOf: (sdk) => sdk.baseURL,
    chat: (sdk) => sdk.messages.create({ model: 'm', max_tokens: 1, messages }),
    count_tokens: (sdk) => sdk.messages.countTokens({ model: 'm', messages }),
  },
  ollama: {
    connect: (host) => new Ollama({ host, headers: { authorization: `Bearer ${KEY}` } }),
    baseUrlOf: (sdk) => sdk.config.host,
    chat: (sdk) => sdk.chat({ model: 'm', messages }),
    embeddings: (sdk) => sdk.embed({ model: 'm', input: 'hi' }),
  },
};
// Their docs send their users to OpenAI's SDK.
const COMPATIBLE = ['deepseek', 'groq', 'mistral', 'openrouter', 'together', 'vllm', 'xai'];
for (const type of ['qwen', ...COMPATIBLE]) SDKS[type] = SDKS.openai;

/** These tell of the client or the connection, and not of the API. */
const OF_THE_CLIENT =
  /^(?:x-stainless-.*|user-agent|host|connection|content-length|accept-(?:language|encoding)|sec-fetch-mode)$/;
const ofTheApi = (headers) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !OF_THE_CLIENT.test(name)));

function ours(type, endpoint, settings) {
  const model = modelOf({ type, name: 'm' });
  const provider = { ...model.provider, apiKey: KEY, ...settings };
  const client = new ProviderClient(provider, VENDORS[type]);
  return { ...client.addressOf(model, endpoint, false), headers: client.headersFor({ body: '' }) };
}

describe.each([
  ['openai', '/v1', ['chat', 'responses', 'embeddings']],
  ['qwen', '/compatible-mode/v1', ['chat', 'embeddings']],
  ...COMPATIBLE.map((type) => [type, '/v1', ['chat']]),
  ['anthropic', '/behind/a/proxy', ['chat', 'count_tokens']],
  ['ollama', '', ['chat', 'embeddings']],
])('%s', (type, basePath, endpoints) => {
  it.each(endpoints)('is called for %s as its SDK calls it', async (endpoint) => {
    const server = await startHttpServer((_, response) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end('{"data":[]}'),
    );
    const baseUrl = server.url + basePath;
    await SDKS[type][endpoint](SDKS[type].connect(baseUrl));

    const [sent] = server.requests;
    const { path, headers } = ours(type, endpoint, { baseUrl });
    expect({ path, headers: ofTheApi(headers) }).toEqual({
      path: sent.url,
      headers: ofTheApi(sent.headers),
    });
  });

  it('is sent no key where the config has none', () => {
    const { headers } = ours(type, 'chat', { apiKey: undefined, baseUrl: 'http://localhost:1' });
    expect(Object.keys(headers).filter((name) => /auth|key/.test(name))).toEqual([]);
  });
});

it.each(['openai', 'anthropic', 'ollama'])("has the default address of %s's SDK", (type) => {
  const { connect, baseUrlOf } = SDKS[type];
  expect(ours(type, 'chat').url).toBe(ours(type, 'chat', { baseUrl: baseUrlOf(connect()) }).url);
});

it("keeps a base URL's query and adds the config's headers, as Azure needs", () => {
  const baseUrl = 'https://a.example/openai/v1/?api-version=1';
  expect(ours('openai', 'chat', { baseUrl, headers: { 'API-Key': 'k' } })).toMatchObject({
    path: '/openai/v1/chat/completions?api-version=1',
    headers: { 'api-key': 'k' },
  });
});
