import { describe, expect, it } from '@jest/globals';
import { hi, provider } from './clients.js';

const user = (content) => ({ role: 'user', content });
const assistant = (content, fields?) => ({ role: 'assistant', content, ...fields });
const text = (words, fields?) => ({ type: 'text', text: words, ...fields });
const after = (...messages) => ({ messages: [...hi, ...messages] });
const cached = text('a', { cache_control: { type: 'ephemeral' } });

const chatTool = (name, parameters?) => ({ type: 'function', function: { name, parameters } });
const chatCall = (id) =>
  assistant(null, {
    tool_calls: [{ id, type: 'function', function: { name: 'f', arguments: '{}' } }],
  });
const chatResult = (id) => ({ role: 'tool', tool_call_id: id, content: 'ok' });

const tools = [{ name: 'f', input_schema: { type: 'object' } }];
const toolUse = (id) => ({ type: 'tool_use', id, name: 'f', input: {} });
const toolResult = (id) => ({ type: 'tool_result', tool_use_id: id });
const image = (media_type, data) => ({
  type: 'image',
  source: { type: 'base64', media_type, data },
});
const format = (schema) => ({ output_config: { format: { type: 'json_schema', schema } } });
const haiku = { model: 'claude-haiku-4-5' };
const longId = 'c'.repeat(41);

const refused = {
  chat: [
    [/max_completion_tokens/, { model: 'gpt-6.2-sol', max_tokens: 9 }],
    [/at most 4/, { stop: [...'abcde'] }],
    [/'stop' is not supported/, { model: 'gpt-6-luna', stop: 'a' }],
    [/temperature/, { temperature: 2.5 }],
    [/stop_sequences/, { stop_sequences: ['a'] }],
    [/cache_control/, { messages: [user([cached])] }],
    [/cannot send thinking/, after(assistant([{ type: 'thinking' }]), ...hi)],
    [/no result/, after(chatCall('c1'), ...hi)],
    [/answers no call/, after(chatResult('c1'))],
    [/at most 40/, after(chatCall(longId), chatResult(longId))],
    [/pattern/, { tools: [chatTool('a.b')] }],
    [/empty/, { tools: [] }],
    [/top level/, { tools: [chatTool('f', { anyOf: [] })] }],
    [/missing properties/, { model: 'gpt-5', tools: [chatTool('f', { type: 'object' })] }],
    [/missing items/, { tools: [chatTool('f', { properties: { a: { type: 'array' } } })] }],
    [/regex/, { tools: [chatTool('f', { properties: { a: { pattern: '\\p{L}' } } })] }],
    [/no such tool/, { tools: [chatTool('f')], tool_choice: chatTool('g') }],
    [/needs stream/, { stream_options: { include_usage: true } }],
    [/'json'/, { response_format: { type: 'json_object' } }],
    [/data URL/, { messages: [user([{ type: 'image_url', image_url: { url: 'AAAA' } }])] }],
  ],
  qwen: [
    [/developer/, after({ role: 'developer', content: 'a' })],
    [/thinking/, { enable_thinking: true, tools: [chatTool('f')], tool_choice: 'required' }],
  ],
  responses: [
    [/at least 16/, { max_output_tokens: 15 }],
    [/max_tokens/, { max_tokens: 99 }],
    [/cannot send text/, { input: [user([text('a')])] }],
    [/pattern/, { tools: [chatTool('f')] }],
    [/No tool call/, { input: [{ type: 'function_call_output', call_id: 'c', output: '' }] }],
    [
      /No tool output/,
      { input: [{ type: 'function_call', call_id: 'c', name: 'f', arguments: '' }] },
    ],
    [
      /verified/,
      {
        input: [
          {
            type: 'agent_message',
            content: [{ type: 'encrypted_content', encrypted_content: 'a' }],
          },
        ],
      },
    ],
    [/begin with rs/, { input: [{ type: 'reasoning', id: 'thinking_1' }] }],
    [/verified/, { input: [{ type: 'reasoning', encrypted_content: 'foreign' }] }],
  ],
  messages: [
    [/max_tokens/, { max_tokens: undefined }],
    [/stream_options: Extra/, { stream_options: {} }],
    [/role/, after({ role: 'system', content: 'a' })],
    [/deprecated/, { model: 'claude-opus-4-7', temperature: 0.5 }],
    [/both/, { ...haiku, temperature: 0.5, top_p: 0.5 }],
    [/range/, { ...haiku, temperature: 1.5 }],
    [/non-whitespace/, { messages: [user(' ')] }],
    [/non-empty/, after(assistant([text(''), toolUse('c')]), user([toolResult('c')]))],
    [/no result/, after(assistant([toolUse('c')]), user([text('a'), toolResult('c')]))],
    [/answers no call/, { messages: [user([toolResult('c')])] }],
    [/pattern/, after(assistant([toolUse('c:1')]), user([toolResult('c:1')]))],
    [/prefill/, after(assistant('The'))],
    [/not supported/, { model: 'claude-sonnet-5-5', tools, tool_choice: { type: 'any' } }],
    [/input_schema/, { tools: [{ name: 'f' }] }],
    [/top level/, { tools: [{ name: 'f', input_schema: { type: 'object', oneOf: [] } }] }],
    [
      /Property keys/,
      { tools: [{ name: 'f', input_schema: { type: 'object', properties: { $top: {} } } }] },
    ],
    [/surrogate/, { messages: [user('\ud83c')] }],
    [/is_error/, after(assistant([toolUse('c')]), user([{ ...toolResult('c'), is_error: true }]))],
    [/appears to be/, { messages: [user([image('image/jpeg', 'iVBORw0K')])] }],
    [/Found 5/, { system: [cached, cached], messages: [user([cached, cached, cached])] }],
    [/signature/, after(assistant([{ type: 'thinking', thinking: 'a', signature: '' }]), ...hi)],
    [/enabled/, { thinking: { type: 'enabled', budget_tokens: 1024 } }],
    [/budget_tokens/, { ...haiku, thinking: { type: 'enabled', budget_tokens: 2048 } }],
    [/stop sequence/, { stop_sequences: ['\n'] }],
    [/unknown block/, { messages: [user([{ type: 'image_url' }])] }],
    [/media_type/, { messages: [user([image('image/bmp', 'AAAA')])] }],
    [/base64/, { messages: [user([image('image/png', 'data:image/png;base64,AAAA')])] }],
    [/additionalProperties/, format({ type: 'object' })],
    [/minimum/, format({ type: 'array', items: { type: 'integer', minimum: 1 } })],
  ],
  ollama: [
    [/base64/, { messages: [{ ...user('a'), images: ['/tmp/cat.png'] }] }],
    [/content/, { messages: [user([text('a')])] }],
    [/arguments/, after(chatCall('c1'))],
  ],
};

describe.each(Object.entries(refused))('the %s endpoint', (api, cases) => {
  it.each(cases)('refuses with %s', async (reason, fields) => {
    const at = provider();
    const response = await at.ask(api, fields);
    const { error } = await response.json();
    expect([response.status, error.message ?? error]).toEqual([400, expect.stringMatching(reason)]);
    expect(at.calls()[0].refusal).toMatch(reason);
  });
});

describe("Anthropic's rules", () => {
  const status = async (fields, headers?, behaviour?) =>
    (await provider(behaviour).ask('messages', fields, { headers })).status;

  it('take sampling on the old version only, and need a version', async () => {
    const fields = { ...haiku, temperature: 0.5 };
    expect(await status(fields)).toBe(200);
    expect(await status(fields, { 'anthropic-version': '2026-10-21' })).toBe(400);
    expect(await status({}, { 'anthropic-version': '' })).toBe(400);
  });

  it('let an older model be prefilled, or forced to call a tool', async () => {
    expect(await status({ ...haiku, ...after(assistant('The')) })).toBe(200);
    const forced = await provider().ask('messages', {
      ...haiku,
      tools,
      tool_choice: { type: 'any' },
    });
    expect((await forced.json()).content).toMatchObject([{ type: 'tool_use', name: 'f' }]);
  });

  it('let an unknown field pass with a beta header, or when lenient', async () => {
    expect(await status({ novelty: 1 }, { 'anthropic-beta': 'novelty-2027-01-01' })).toBe(200);
    expect(await status({ novelty: 1 }, {}, { lenient: true })).toBe(200);
  });
});
