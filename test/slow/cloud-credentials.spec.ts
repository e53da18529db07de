import { BedrockRuntimeClient } from '@aws-sdk/client-bedrock-runtime';
import { describe, expect, it } from '@jest/globals';
import {
  readReply,
  simulated,
  startGateway,
  startHttpServer,
  startSimulator,
  waitFor,
} from '../support/index.js';

const AWS = {
  accessKeyId: 'AKIDEXAMPLE',
  secretAccessKey: 'example-secret',
  sessionToken: 'example-session',
};
const CLOUDS = ['azure', 'bedrock', 'vertex'];
const simulator = await startSimulator();

/** `tokens` may be changed: how long a token lives, and whether its server fails or hangs. */
async function startKeyless(models, adjust) {
  const tokens = { lifeSeconds: 3600, trouble: undefined, issued: 0 };
  const server = await startHttpServer((_, response) => {
    if (tokens.trouble === 'hangs') return;
    const token = `token-${++tokens.issued}`;
    const [expires_in, expiresOnTimestamp] = [
      tokens.lifeSeconds,
      Date.now() + tokens.lifeSeconds * 1000,
    ];
    response.writeHead(tokens.trouble ? 400 : 200, { 'content-type': 'application/json' });
    response.end(
      JSON.stringify({ ...AWS, token, access_token: token, expires_in, expiresOnTimestamp }),
    );
  });
  const routes = Object.fromEntries(
    Object.keys(models).map((name) => [`${name}-first`, [name, 'spare']]),
  );
  const config = simulated(simulator, { ...models, spare: 'openai' }, routes);
  for (const name of Object.keys(models)) delete config.providers[name].apiKey;
  adjust?.(config);
  const preload = new URL('token-sources.js', import.meta.url).href;
  const env = { NODE_OPTIONS: `--import=${preload}`, TOKEN_URL: server.url };
  const gateway = await startGateway(config, { env });
  const chat = async (model, fields) => readReply(await gateway.chat({ model, ...fields }));
  return { gateway, config, tokens, asked: server.requests, chat };
}

const lastHeaders = (name) => simulator.calls(name).at(-1).headers;

describe.each(['azure', 'vertex'])('a token for %s', (type) => {
  it('is fetched once for many requests, and outlives a reload', async () => {
    const { gateway, config, asked, chat } = await startKeyless({ [type]: type });
    const replies = await Promise.all(Array.from({ length: 20 }, () => chat(type)));
    await gateway.reload({ ...config, retry: { attempts: 2 } });
    replies.push(await chat(type));
    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200]));
    expect(asked.map(({ url }) => url)).toEqual([
      type === 'azure' ? '/azure?scope=https://ai.azure.com/.default' : '/google',
    ]);
    expect(lastHeaders(type)).toMatchObject({
      authorization: 'Bearer token-1',
      ...(type === 'vertex' && { 'x-goog-user-project': 'billed' }),
    });
  });

  it('is replaced before it expires', async () => {
    const { tokens, chat } = await startKeyless({ [type]: type });
    tokens.lifeSeconds = 100;
    await chat(type);
    tokens.lifeSeconds = 3600;
    await waitFor(
      async () => (await chat(type)) && lastHeaders(type).authorization === 'Bearer token-2',
    );
    await chat(type);
    expect(tokens.issued).toBe(2);
  });
});

describe.each(['fails', 'hangs'])('a source of credentials that %s', (trouble) => {
  it('moves each request on, is not asked again for each, and is quoted nowhere', async () => {
    const { gateway, tokens, asked, chat } = await startKeyless(
      Object.fromEntries(CLOUDS.map((type) => [type, type])),
    );
    tokens.trouble = trouble;
    const replies = await Promise.all(
      [...CLOUDS, ...CLOUDS, ...CLOUDS].map((type) => chat(`${type}-first`)),
    );
    expect(replies.map(({ status, model }) => [status, model])).toEqual(
      replies.map(() => [200, 'spare']),
    );
    expect(asked.length).toBeLessThan(replies.length);
    expect(gateway.output()).not.toContain(AWS.secretAccessKey);
  });
});

it("signs a call to Bedrock as AWS's SDK does, with an ARN in its path", async () => {
  const name = 'arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2';
  const bedrock = await startHttpServer();
  const { chat } = await startKeyless(
    { signed: { type: 'bedrock', name, base: 'claude-sonnet-5-6' } },
    (config) => {
      config.providers.signed.baseUrl = bedrock.url;
    },
  );
  await chat('signed', { messages: [{ role: 'user', content: 'Grüße '.repeat(20_000) }] });

  const [{ url: path, headers, bytes: body }] = bedrock.requests;
  expect(path).toBe(`/model/${encodeURIComponent(name)}/invoke`);
  const signer = await new BedrockRuntimeClient({
    region: 'us-east-1',
    credentials: AWS,
  }).config.signer();
  const signed = await signer.sign(
    {
      method: 'POST',
      path,
      body,
      headers: { host: headers.host, 'content-type': headers['content-type'] },
    },
    {
      signingDate: new Date(
        headers['x-amz-date'].replace(/(....)(..)(..)T(..)(..)/, '$1-$2-$3T$4:$5:'),
      ),
    },
  );
  expect(signed.headers.authorization).toMatch(/^AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/);
  expect(headers).toMatchObject(signed.headers);
});

it("loads a cloud's library only for the first call that needs it", async () => {
  const { gateway, chat } = await startKeyless({ vertex: 'vertex' });
  const loaded = () => gateway.output().match(/(?<=^Loaded ).*/gm);
  expect([(await chat('spare')).status, loaded()]).toEqual([200, null]);
  await chat('vertex');
  expect(await waitFor(loaded)).toEqual(['google-auth-library']);
});
