import { beforeAll, describe, expect, it } from '@jest/globals';
import OpenAI from 'openai';
import { DIMENSIONS, WORDS } from '../support/babbling-model.js';
import { simulated, startGateway, startSimulator } from '../support/index.js';
import { startOllama } from '../support/ollama.js';

const INSTALL_TIMEOUT_MS = 600_000;
const hi = [{ role: 'user', content: 'hi' }];
const tooLong = [{ role: 'user', content: 'abcdefghi '.repeat(60) }];
const babble = (count) => new RegExp(`^( ?(${WORDS.join('|')})){${count}}$`);

let ollama, simulator, client;

beforeAll(async () => {
  [ollama, simulator] = await Promise.all([startOllama(), startSimulator()]);
  simulator.script('primary', { fault: 'overloaded' });
  const config = simulated(
    simulator,
    { primary: 'openai', roomy: 'anthropic' },
    {
      default: ['primary', 'local'],
      local: ['local'],
      overflow: ['local', 'roomy'],
      unpulled: ['unpulled', 'local'],
    },
  );
  config.providers.ollama = { type: 'ollama', baseUrl: ollama.url };
  config.models.local = { provider: 'ollama', name: ollama.model };
  config.models.unpulled = { provider: 'ollama', name: 'unpulled' };
  const gateway = await startGateway({ ...config, retry: { attempts: 1 } });
  client = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: 'unused', maxRetries: 0 });
}, INSTALL_TIMEOUT_MS);

describe.each([false, true])('the openai client and a real Ollama, with streaming %s', (stream) => {
  async function complete(request) {
    const options = stream && { stream, stream_options: { include_usage: true } };
    const { data, response } = await client.chat.completions
      .create({ messages: hi, ...request, ...options })
      .withResponse();
    const answer = { text: '', headers: Object.fromEntries(response.headers) };
    for await (const {
      choices: [choice],
      usage,
    } of stream ? data : [data]) {
      answer.text += (choice?.message ?? choice?.delta)?.content ?? '';
      answer.finish ??= choice?.finish_reason;
      answer.usage ??= usage;
    }
    return answer;
  }

  it('gets its answer after the primary fails', async () => {
    const before = simulator.calls('primary').length;
    expect(await complete({ model: 'default', max_tokens: 5 })).toMatchObject({
      text: expect.stringMatching(babble(5)),
      finish: 'length',
      usage: { completion_tokens: 5 },
      headers: { 'x-seawall-model': 'local', 'x-seawall-fallback-reason': 'api_error' },
    });
    expect(simulator.calls('primary')).toHaveLength(before + 1);
  });

  it('moves on from a model that was never pulled', async () => {
    expect(await complete({ model: 'unpulled' })).toMatchObject({
      headers: { 'x-seawall-model': 'local' },
    });
  });

  it('is refused a prompt that Ollama would cut', async () => {
    await expect(complete({ model: 'local', messages: tooLong })).rejects.toMatchObject({
      status: 400,
      message: expect.stringMatching(/context/),
    });
  });

  it('takes such a prompt to a model with room for it', async () => {
    expect(await complete({ model: 'overflow', messages: tooLong })).toMatchObject({
      headers: { 'x-seawall-model': 'roomy', 'x-seawall-fallback-reason': 'context_length' },
    });
  });
});

describe('a real Ollama', () => {
  it('cuts a long prompt in silence when it is called directly', async () => {
    const answer = await ollama.client.chat({ model: ollama.model, messages: tooLong });
    expect(answer.prompt_eval_count).toBeLessThanOrEqual(256);
  });

  it.each(['float', undefined])(
    'gives its own embeddings, encoded as %s',
    async (encoding_format) => {
      const input = ['ebb', 'flow'];
      const direct = await ollama.client.embed({ model: ollama.model, input });
      const { data, usage } = await client.embeddings.create({
        model: 'local',
        input,
        encoding_format,
      });
      expect(data[0].embedding).toHaveLength(DIMENSIONS);
      expect(data.map(({ embedding }) => [...embedding])).toEqual(
        direct.embeddings.map((vector) => vector.map((value) => expect.closeTo(value, 4))),
      );
      expect(usage.prompt_tokens).toBe(direct.prompt_eval_count);
    },
  );

  it('is not left to cut a long text to embed', async () => {
    const request = { model: 'local', input: tooLong[0].content };
    await expect(client.embeddings.create(request)).rejects.toMatchObject({ status: 400 });
  });
});
