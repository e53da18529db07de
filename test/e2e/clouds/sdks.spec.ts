// Each cloud's own SDK calls the simulator, and the gateway must make the same call.
// Every SDK is given its credentials, so none looks for default ones.
import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import {
  BedrockRuntimeClient,
  ConverseCommand,
  ConverseStreamCommand,
} from '@aws-sdk/client-bedrock-runtime';
import { GoogleGenAI } from '@google/genai';
import { describe, expect, it } from '@jest/globals';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { OAuth2Client } from 'google-auth-library';
import OpenAI from 'openai';
import { VENDORS } from '#providers';
import { CLAUDES_AT_CLOUDS, helloFrom, MODEL_NAMES } from '../../support/index.js';
import { ask } from '../translation/callers.js';
import { startStage } from '../vendors/stage.js';

const { simulator, gateway, watching } = await startStage({
  azure: 'azure',
  bedrock: 'bedrock',
  gemini: 'gemini',
  vertex: 'vertex',
  ...CLAUDES_AT_CLOUDS,
});

const HI = [{ role: 'user', content: 'hi' }];
const joined = async (stream, pick) =>
  (await Array.fromAsync(stream, (item) => pick(item) ?? '')).join('');

/** The gateway calls the beta version, which has the preview models too. */
const STUDIO = { vertexai: false, apiKey: 'provider-key-gemini', apiVersion: 'v1beta' };

const authClient = new OAuth2Client();
authClient.setCredentials({ access_token: 'token', expiry_date: Date.now() + 86_400_000 });

/** The SDK keeps its own address, which `urls` gets, but the call goes to the simulator. */
function diverting(type, id, urls) {
  return (address, init) => {
    const url = new URL(address);
    urls.push(url.href);
    return fetch(`${simulator.url}/${id}/${type}${url.pathname}${url.search}`, init);
  };
}

async function askClaude({ messages }, model, stream) {
  const body = { model, max_tokens: 100, messages: HI };
  return (await (stream ? messages.stream(body).finalMessage() : messages.create(body))).content[0]
    .text;
}

async function askGemini({ models }, model, stream) {
  const body = { model, contents: 'hi' };
  if (!stream) return (await models.generateContent(body)).text;
  return joined(await models.generateContentStream(body), (chunk) => chunk.text);
}

const bedrockClient = (id, more) =>
  new BedrockRuntimeClient({
    region: 'us-east-1',
    endpoint: simulator.baseUrl('bedrock', id),
    // The simulator has no HTTP/2.
    requestHandler: new NodeHttpHandler(),
    token: { token: `provider-key-${id}` },
    authSchemePreference: ['httpBearerAuth'],
    ...more,
  });

async function converse(client, modelId, stream) {
  const input = { modelId, messages: [{ role: 'user', content: [{ text: 'hi' }] }] };
  if (!stream) {
    return (await client.send(new ConverseCommand(input))).output.message.content[0].text;
  }
  const reply = await client.send(new ConverseStreamCommand(input));
  return joined(reply.stream, (event) => event.contentBlockDelta?.delta.text);
}

/** By the gateway's model. `keyHeader` is compared too, where the gateway has a key of the same kind. */
const SDKS = {
  azure: {
    keyHeader: 'api-key',
    async ask(fetch, stream) {
      const defaultHeaders = { 'api-key': 'provider-key-azure' };
      const baseURL = 'https://example.openai.azure.com/openai/v1';
      const { completions } = new OpenAI({ baseURL, apiKey: 'unused', defaultHeaders, fetch }).chat;
      const body = { model: MODEL_NAMES.azure, messages: HI };
      const reply = await (stream
        ? completions.stream(body).finalChatCompletion()
        : completions.create(body));
      return reply.choices[0].message.content;
    },
  },
  bedrock: {
    keyHeader: 'authorization',
    ask: (_, stream) => converse(bedrockClient('bedrock'), MODEL_NAMES.bedrock, stream),
  },
  'bedrock-claude': {
    keyHeader: 'authorization',
    ask: (fetch, stream, awsRegion = 'us-east-1') =>
      askClaude(
        new AnthropicBedrock({ apiKey: 'provider-key-bedrock-claude', awsRegion, fetch }),
        'global.anthropic.claude-sonnet-5-6',
        stream,
      ),
  },
  gemini: {
    keyHeader: 'x-goog-api-key',
    ask: (fetch, stream) =>
      askGemini(new GoogleGenAI({ ...STUDIO, httpOptions: { fetch } }), MODEL_NAMES.gemini, stream),
  },
  vertex: {
    ask: (fetch, stream, location = 'global') =>
      askGemini(
        new GoogleGenAI({
          vertexai: true,
          project: 'simulated',
          location,
          googleAuthOptions: { authClient },
          httpOptions: { fetch },
        }),
        MODEL_NAMES.vertex,
        stream,
      ),
  },
  'vertex-claude': {
    ask: (fetch, stream, region = 'global') =>
      askClaude(
        new AnthropicVertex({ projectId: 'simulated', region, authClient, fetch }),
        MODEL_NAMES.anthropic,
        stream,
      ),
  },
};

const typeOf = (id) => id.replace('-claude', '');

describe.each([false, true])('with stream %s', (stream) => {
  it.each(Object.keys(SDKS))(
    'the SDK of %s takes the simulator, and calls it as we do',
    async (id) => {
      const { keyHeader, ask: askSdk } = SDKS[id];
      const theirs = await watching(id, () => askSdk(diverting(typeOf(id), id, []), stream));
      const ours = await watching(id, () => ask(gateway.url, 'anthropic', { model: id, stream }));
      expect([theirs.result, ours.result.text]).toEqual([helloFrom(id), helloFrom(id)]);
      const compared = ({ calls: [{ path, headers }] }) => ({
        path,
        key: headers[keyHeader],
        type: headers['content-type'],
        version: headers['anthropic-version'],
      });
      expect(compared(ours)).toEqual(compared(theirs));
    },
  );

  it.each(
    [
      ['azure', MODEL_NAMES.azure],
      ['gemini', MODEL_NAMES.gemini],
      ['bedrock-claude', MODEL_NAMES.anthropic, 'eu-west-3'],
      ...['global', 'us', 'eu', 'europe-west1'].flatMap((place) => [
        ['vertex', MODEL_NAMES.vertex, place],
        ['vertex-claude', MODEL_NAMES.anthropic, place],
      ]),
    ].map(([id, name, place]) => ({ id, name, place })),
  )('the address of $id in $place is that of its SDK', async ({ id, name, place }) => {
    const urls = [];
    await SDKS[id].ask(diverting(typeOf(id), id, urls), stream, place);
    const vendor = VENDORS[typeOf(id)];
    const settings = { region: place, location: place, project: 'simulated' };
    const baseUrl = id === 'azure' ? 'https://example.openai.azure.com' : undefined;
    const account = vendor.connect({ apiKey: 'key', baseUrl, headers: {}, settings });
    const model = { name: vendor.identify?.(name, settings).id ?? name, base: name };
    expect([account.url({ endpoint: 'chat', model, stream })]).toEqual(urls);
  });
});

it("the simulator's errors are those that Bedrock's SDK knows, in a stream or not", async () => {
  const client = bedrockClient('faulty', { maxAttempts: 1 });
  simulator.script('faulty', [
    { fault: 'rate_limit' },
    { fault: 'error_in_200', error: 'rate_limit' },
  ]);
  for (const stream of [false, true]) {
    await expect(converse(client, 'm', stream)).rejects.toMatchObject({
      name: 'ThrottlingException',
    });
  }
});

it.each([
  ['gemini', STUDIO, 'gemini-embedding-2'],
  [
    'vertex',
    { vertexai: true, project: 'simulated', location: 'global', googleAuthOptions: { authClient } },
    'gemini-embedding-2',
  ],
  [
    'vertex',
    { vertexai: true, project: 'simulated', location: 'global', googleAuthOptions: { authClient } },
    'gemini-embedding-001',
  ],
  [
    'vertex',
    { vertexai: true, project: 'simulated', location: 'global', googleAuthOptions: { authClient } },
    'text-embedding-005',
  ],
])("embeddings at %s go where Google's SDK sends them (%#)", async (type, options, name) => {
  const urls = [];
  const { models } = new GoogleGenAI({
    ...options,
    httpOptions: { fetch: diverting(type, type, urls) },
  });
  const { embeddings } = await models.embedContent({
    model: name,
    contents: 'a',
    config: { outputDimensionality: 8 },
  });
  expect(embeddings[0].values).toHaveLength(8);
  const account = VENDORS[type].connect({ apiKey: 'key', settings: options });
  expect([account.url({ endpoint: 'embeddings', model: { name, base: name } })]).toEqual(urls);
});
