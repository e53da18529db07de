import { request } from 'node:http';
import { beforeAll, describe, expect, it } from '@jest/globals';
import OpenAI, { AzureOpenAI } from 'openai';
import { parseConfig } from '#config';
import { VENDORS } from '#providers';
import { helloFrom, simulated, startGateway, startSimulator } from '../support/index.js';

const PAGE = 'https://app.example.com';
const messages = [{ role: 'user', content: 'hi' }];
let simulator, config, gateway;

beforeAll(async () => {
  simulator = await startSimulator();
  simulator.script('a', { fault: 'overloaded' });
  config = {
    ...simulated(
      simulator,
      { a: 'openai', b: 'openai' },
      { 'my route': ['a', 'b'], 'b/*': ['b/*'] },
    ),
    auth: { keys: [{ name: 'web', key: 'web-key' }] },
  };
  gateway = await startGateway(config);
});

describe('with the first provider down', () => {
  const options = { apiKey: 'web-key', maxRetries: 0 };

  it.each([
    ['no version', () => new OpenAI({ ...options, baseURL: gateway.url })],
    ["Azure's v1", () => new OpenAI({ ...options, baseURL: `${gateway.url}/openai/v1` })],
    [
      "Azure's deployments",
      () => new AzureOpenAI({ ...options, endpoint: gateway.url, apiVersion: '2024-10-21' }),
    ],
  ])('a client whose paths have %s gets each answer', async (_, connect) => {
    const [client, model] = [connect(), 'my route'];
    expect(
      (await client.chat.completions.create({ model, messages })).choices[0].message.content,
    ).toBe(helloFrom('b'));
    expect((await client.responses.create({ model, input: 'hi' })).output_text).toBe(
      helloFrom('b'),
    );
    expect((await client.embeddings.create({ model, input: 'hi' })).data).toHaveLength(1);
    expect((await client.models.list()).data.map(({ id }) => id)).toContain(model);
  });

  it.each([undefined, 'a'])(
    "a deployment in the path wins over the body's model %s",
    async (model) => {
      const path = '/openai/deployments/my%20route/chat/completions?api-version=1';
      const response = await gateway.post(path, { model, messages }, { 'api-key': 'web-key' });
      expect([response.status, response.headers.get('x-seawall-model')]).toEqual([200, 'b']);
    },
  );
});

it("takes a provider's id off the name on that provider's own wildcard route", async () => {
  await gateway.chat({ model: 'b/gpt-6.2-sol' }, { 'x-api-key': 'web-key' });
  expect(simulator.calls('b').at(-1).body.model).toBe('gpt-6.2-sol');
});

it('lists the paths that exist in a 404, without the one that was asked for', async () => {
  const response = await gateway.post('/v1/assistants?key=secret', {});
  const { message } = (await response.json()).error;
  expect([response.status, message.includes('secret')]).toEqual([404, false]);
  expect(message).toMatch(/POST \/v1\/chat\/completions, .*GET \/api\/me/);
});

describe('a page', () => {
  const preflight = (origin, { url } = gateway) =>
    fetch(`${url}/v1/chat/completions`, {
      method: 'OPTIONS',
      headers: { origin, 'access-control-request-headers': 'authorization,x-stainless-os' },
    });
  const allowed = ({ headers }) => headers.get('access-control-allow-origin');

  it('may call only once its origin is named, and can then read refusals too', async () => {
    expect([(await preflight(PAGE)).status, allowed(await preflight(PAGE))]).toEqual([403, null]);
    await gateway.reload({
      ...config,
      server: { cors: { origins: ['HTTPS://App.Example.com:443/'] } },
    });
    const granted = await preflight(PAGE);
    expect([
      granted.status,
      allowed(granted),
      granted.headers.get('access-control-allow-headers'),
    ]).toEqual([204, PAGE, 'authorization,x-stainless-os']);
    expect(allowed(await preflight(`${PAGE}.evil.example`))).toBeNull();
    const refused = await gateway.chat({}, { origin: PAGE });
    expect([refused.status, allowed(refused), refused.headers.get('vary')]).toEqual([
      401,
      PAGE,
      'Origin',
    ]);
  });

  it('may call a gateway without keys only from a named origin', async () => {
    const keyless = await startGateway({
      ...config,
      auth: undefined,
      server: { cors: { origins: [PAGE] } },
    });
    // `fetch` sets the sec-fetch headers itself.
    const statusFrom = (origin) =>
      new Promise((resolve) =>
        request(
          `${keyless.url}/v1/models`,
          { headers: { origin, 'sec-fetch-site': 'cross-site' } },
          (reply) => resolve(reply.resume().statusCode),
        ).end(),
      );
    expect([await statusFrom(PAGE), await statusFrom('https://evil.example')]).toEqual([200, 403]);
  });

  it.each([
    [`${PAGE}/chat`, 'no path'],
    ['app.example.com', 'whole origin'],
    ['https://*.example.com', 'whole origin'],
    ['*', 'Any web page could spend'],
  ])('cannot be named as %s', (origin, cause) => {
    const file = { ...config, auth: undefined, server: { cors: { origins: [origin] } } };
    expect(() => parseConfig(JSON.stringify(file), {}, VENDORS)).toThrow(cause);
  });
});
