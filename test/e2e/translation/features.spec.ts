import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, describe, expect, it } from '@jest/globals';
import { onCleanup, simulated, startGateway, startSimulator } from '../../support/index.js';
import { anthropicAt, openAiAt, PATHS, PROVIDERS, SMALLEST } from './callers.js';

const MODELS = Object.keys(PROVIDERS);
const simulator = await startSimulator();
const gateway = await startGateway({
  ...simulated(
    simulator,
    { ...PROVIDERS, spare: 'qwen', twin: PROVIDERS.gpt },
    {
      'claude-first': ['claude', 'spare'],
      'gptResponses-first': ['gptResponses', 'spare'],
      vectors: ['gpt', 'qwen', 'twin'],
    },
  ),
  retry: { attempts: 1 },
});
afterEach(() => simulator.heal());

const post = (caller, model, fields) =>
  gateway.post(PATHS[caller], { ...SMALLEST[caller], model, ...fields });
const lastCall = (model) => simulator.calls(model).at(-1);
const imageAt = (url) => ({
  messages: [{ role: 'user', content: [{ type: 'image_url', image_url: { url } }] }],
});

describe('a setting that a model turns out to refuse', () => {
  it.each([
    ['temperature', 0.3],
    ['stop', 'x'],
    ['reasoning_effort', 'none'],
  ])('is left out of a second call, and named: %s', async (param, value) => {
    const error = { message: `Unsupported parameter: '${param}'.`, param };
    simulator.script('twin', [{ raw: { status: 400, body: JSON.stringify({ error }) } }, {}]);
    const response = await post('chat', 'twin', { [param]: value });
    expect([response.status, response.headers.get('x-seawall-dropped')]).toEqual([200, param]);
    expect(lastCall('twin').body).not.toHaveProperty(param);
  });
});

describe('what a model cannot honour', () => {
  const JSON_MODE = {
    messages: [{ role: 'user', content: 'Some json.' }],
    response_format: { type: 'json_object' },
  };

  it('moves the request on, without a call', async () => {
    const before = simulator.status('claude').calls;
    const response = await post('chat', 'claude-first', JSON_MODE);
    expect(response.headers.get('x-seawall-fallback-reason')).toBe('unsupported');
    expect(JSON.parse((await response.json()).choices[0].message.content)).toEqual({
      provider: 'spare',
    });
    expect(simulator.status('claude').calls).toBe(before);
  });

  it('is named when no model is left', async () => {
    const response = await post('chat', 'claude', JSON_MODE);
    expect([response.status, (await response.json()).error.message]).toEqual([
      400,
      expect.stringContaining('JSON mode'),
    ]);
  });

  it('keeps a request that refers to stored state from another provider', async () => {
    simulator.script('gptResponses', { fault: 'server_error' });
    const before = simulator.status('spare').calls;
    expect(
      (await post('responses', 'gptResponses-first', { previous_response_id: 'resp_1' })).ok,
    ).toBe(false);
    expect(simulator.status('spare').calls).toBe(before);
  });

  it('is refused, not cut, when the prompt is too long for Ollama', async () => {
    simulator.script('local', { contextWindow: 16 });
    const response = await post('chat', 'local', {
      messages: [{ role: 'user', content: 'word '.repeat(500) }],
    });
    expect((await response.json()).error.code).toBe('context_length_exceeded');
    expect(lastCall('local').truncated).toBeFalsy();
  });

  it("includes a file's path as Ollama's image", async () => {
    const before = simulator.status('local').calls;
    for (const url of [gateway.configPath, `data:image/png;base64,${gateway.configPath}`]) {
      expect((await post('chat', 'local', imageAt(url))).status).toBe(400);
    }
    expect(simulator.status('local').calls).toBe(before);
  });

  it("never makes the gateway fetch a caller's URL", async () => {
    let fetches = 0;
    const server = createServer((_, response) => response.end(String(++fetches)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onCleanup(() => server.close());
    const image = imageAt(`http://127.0.0.1:${server.address().port}/a.png`);
    for (const model of MODELS) {
      expect((await post('chat', model, image)).ok).toBe(model !== 'local');
    }
    expect(fetches).toBe(0);
  });
});

describe('the other endpoints', () => {
  const openai = openAiAt(gateway.url);
  const anthropic = anthropicAt(gateway.url);

  it.each(['gpt', 'qwen', 'local'])(
    'give the same vectors from %s as floats and as base64',
    async (model) => {
      const request = { model, input: ['a', 'b'] };
      const floats = await openai.embeddings.create({ ...request, encoding_format: 'float' });
      const unpacked = await openai.embeddings.create(request);
      expect(floats.data).toHaveLength(2);
      expect(floats.usage.prompt_tokens).toBeGreaterThan(0);
      expect([...unpacked.data[1].embedding]).toEqual(floats.data[1].embedding.map(Math.fround));
    },
  );

  it('let embeddings fall back only to a model of the same name', async () => {
    simulator.script('gpt', { fault: 'server_error' });
    const { response } = await openai.embeddings
      .create({ model: 'vectors', input: 'a' })
      .withResponse();
    expect(response.headers.get('x-seawall-model')).toBe('twin');
  });

  it.each(['claude', 'gpt'])('count the tokens of a prompt for %s', async (model) => {
    const count = async (content) =>
      (await anthropic.messages.countTokens({ model, messages: [{ role: 'user', content }] }))
        .input_tokens;
    expect(await count('word '.repeat(100))).toBeGreaterThan((await count('word')) + 50);
    if (model === 'claude') expect(lastCall(model).path).toBe('/v1/messages/count_tokens');
  });

  it('list the routes as models to both SDKs', async () => {
    expect((await openai.models.list()).data).toContainEqual(
      expect.objectContaining({ id: 'claude', object: 'model' }),
    );
    expect((await anthropic.models.list()).data).toContainEqual(
      expect.objectContaining({ id: 'gpt', type: 'model' }),
    );
    expect(await openai.models.retrieve('claude')).toMatchObject({ id: 'claude', object: 'model' });
    expect(await anthropic.models.retrieve('gpt')).toMatchObject({ id: 'gpt', type: 'model' });
  });
});
