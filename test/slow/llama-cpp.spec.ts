import { beforeAll, describe, expect, it } from '@jest/globals';
import { PATHS } from '../e2e/translation/callers.js';
import { readReply, simulated, startGateway, startSimulator } from '../support/index.js';
import { CONTEXT_TOKENS, startLlamaServer } from '../support/llama-server.js';
import { TOOL_LOOPS } from '../support/tool-loop.js';

const INSTALL_TIMEOUT_MS = 600_000;

let url, simulator;

beforeAll(async () => {
  [url, simulator] = await Promise.all([startLlamaServer(), startSimulator()]);
}, INSTALL_TIMEOUT_MS);

describe.each(['vllm', 'openai'])('a real llama.cpp server as the type %s', (type) => {
  let gateway;

  beforeAll(async () => {
    const config = simulated(
      simulator,
      { roomy: 'anthropic' },
      { default: ['tiny'], both: ['tiny', 'roomy'] },
    );
    config.providers.tiny = { type, baseUrl: `${url}/v1` };
    config.models.tiny = { provider: 'tiny', name: 'tiny' };
    gateway = await startGateway(config);
  });

  it.each(Object.keys(TOOL_LOOPS))('finishes a tool loop from %s', async (api) => {
    expect(await TOOL_LOOPS[api](gateway.url, 'unused')).toBe('Order 42 shipped.');
  });

  const later = (role) => [
    { role: 'user', content: 'hi' },
    { role, content: 'Be brief.' },
  ];
  it.each([
    ['chat', { messages: [{ role: 'system', content: 'a' }, ...later('developer')] }],
    ['responses', { instructions: 'a', input: later('developer') }],
    ['anthropic', { max_tokens: 99, system: 'a', messages: later('system') }],
  ])(
    "answers a later system message from %s, which the model's template refuses",
    async (api, body) => {
      const response = await gateway.post(PATHS[api], { model: 'default', ...body });
      expect(await response.text()).toContain('Order 42 shipped.');
    },
  );

  it.each([false, true])('hands a long prompt on, with stream %s', async (stream) => {
    const messages = [{ role: 'user', content: 'x'.repeat(CONTEXT_TOKENS * 2) }];
    const reply = await readReply(await gateway.chat({ model: 'both', messages, stream }));
    expect(reply).toMatchObject({ model: 'roomy', reason: 'context_length', attempts: 2 });
  });

  it('never shows a call that the cap cut as finished', async () => {
    const parameters = { type: 'object', properties: { orderId: { type: 'string' } } };
    const response = await gateway.post(PATHS.anthropic, {
      model: 'default',
      max_tokens: 2,
      messages: later('user'),
      tools: [{ name: 'order_status', input_schema: parameters }],
    });
    expect(await response.json()).toMatchObject({
      stop_reason: 'max_tokens',
      usage: { output_tokens: 2 },
    });
  });

  it('reports its usage in a stream', async () => {
    const reply = await readReply(
      await gateway.chat({ stream: true, stream_options: { include_usage: true } }),
    );
    expect(reply).toMatchObject({ text: 'Order 42 shipped.', usage: { completion_tokens: 3 } });
  });
});
