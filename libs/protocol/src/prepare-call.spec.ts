import { describe, expect, it } from '@jest/globals';
import { textOf } from '#core';
import { bodyOf, CALLERS, callOf, CODECS, HI, requestOf, tryCall } from '../test/kit.js';
import { makeId } from './ids.js';
import { countTokensCodec } from './index.js';

const TOOLS = [{ type: 'function', function: { name: 'f' } }];
const turn = (role, text) => ({ role, parts: [{ type: 'text', text }] });
const imageAt = (url) => ({
  messages: [{ role: 'user', content: [{ type: 'image_url', image_url: { url } }] }],
});
const chatCall = (id) => ({ id, type: 'function', function: { name: 'f', arguments: '' } });
const sentTo = (target, fields, options) => callOf(requestOf('chat', fields), target, options).sent;

describe.each(CALLERS)('a %s request', (caller) => {
  it('passes through with only its model changed', () => {
    const request = requestOf(caller, { novelty: { a: [1] } });
    const call = callOf(request, caller, { model: { name: 'real' } });
    expect(call.sent).toEqual({ ...request.body.value, model: 'real' });
    expect(call.passThrough).toBe(true);
  });

  it.each(CALLERS)('gets its additions in order at %s, and is itself unchanged', (target) => {
    const own = {
      chat: { messages: [{ role: 'system', content: 'own' }, ...HI] },
      responses: { instructions: 'own' },
      anthropic: { system: 'own' },
    };
    const request = requestOf(caller, own[caller]);
    const before = JSON.stringify(request);
    const additions = {
      system: 'ours',
      history: [turn('user', 'old'), turn('assistant', 'reply')],
      followUp: [turn('assistant', 'partial'), turn('user', 'go on')],
      maxTokens: 500,
      temperature: 0.5,
    };
    const { sent } = callOf(request, target, {
      additions,
      model: { name: 'claude-haiku-4-5', maxOutput: 300 },
    });
    const decoded = CODECS[target].decode(bodyOf(sent), {});
    expect(
      decoded.messages
        .map(({ parts }) => textOf(parts))
        .join('')
        .replaceAll('\n', ''),
    ).toBe('oursownoldreplyhipartialgo on');
    expect(decoded).toMatchObject({ maxTokens: 300, sampling: { temperature: 0.5 } });
    expect(JSON.stringify(request)).toBe(before);
  });
});

describe('the choice of API', () => {
  it.each([
    ['chat', 'chat'],
    ['anthropic', 'chat'],
    ['responses', 'responses'],
  ])('sends a %s caller to OpenAI on %s unless the model fixes one', (caller, endpoint) => {
    expect(callOf(requestOf(caller), 'chat', { model: { api: undefined } }).endpoint).toBe(
      endpoint,
    );
  });

  it('counts tokens only at Anthropic', () => {
    const request = countTokensCodec.decode(bodyOf({ model: 'm', messages: HI }), {});
    const call = callOf(request, 'anthropic', { additions: { maxTokens: 9, temperature: 1 } });
    expect(call.sent).toEqual({ model: 'claude-opus-5', messages: HI });
    expect(call.readAnswer(Buffer.from('{"input_tokens":8}')).usage.inputTokens).toBe(8);
    expect(tryCall(request, 'chat')).toEqual({ unsupported: 'token counts' });
  });
});

describe('a call on Chat', () => {
  it.each([
    ['gpt-6.2-sol', 'max_tokens', [], 'max_completion_tokens'],
    ['llama', 'max_tokens', [], 'max_tokens'],
    ['llama', 'max_completion_tokens', [], 'max_completion_tokens'],
    ['llama', 'max_tokens', ['max_tokens'], 'max_completion_tokens'],
    ['llama', 'max_completion_tokens', ['max_completion_tokens'], 'max_tokens'],
  ])('to %s, given %s and having refused %j, sends %s', (name, given, refused, expected) => {
    expect(sentTo('chat', { [given]: 9 }, { model: { name }, refused })).toEqual({
      model: name,
      messages: HI,
      [expected]: 9,
    });
  });

  it('asks a stream for usage unless the model has refused that', () => {
    const fields = { stream: true, stream_options: { include_obfuscation: false } };
    expect(sentTo('chat', fields).stream_options).toEqual({
      include_obfuscation: false,
      include_usage: true,
    });
    expect(sentTo('chat', fields, { refused: ['stream_options'] })).not.toHaveProperty(
      'stream_options',
    );
  });

  it.each([
    [{ temperature: 0.2, reasoning_effort: 'low' }, {}, 'temperature'],
    [{ top_p: 0.2 }, { refused: ['top_p'] }, 'top_p'],
    [{ reasoning_effort: 'none' }, { refused: ['reasoning_effort'] }, 'reasoning_effort'],
    [{ stop: 'x' }, { model: { name: 'gpt-6-luna' } }, 'stop'],
  ])('drops and names a refused setting: %j', (fields, options, setting) => {
    const call = callOf(requestOf('chat', fields), 'chat', options);
    expect(call.dropped).toEqual([setting]);
    expect(call.sent).not.toHaveProperty(setting);
  });

  it("repairs another provider's message in pass-through, with the same id for call and result", () => {
    const id = 'x'.repeat(41);
    const messages = [
      { role: 'assistant', reasoning_content: 'hm', tool_calls: [chatCall(id)] },
      { role: 'tool', tool_call_id: id, content: 'ok' },
    ];
    const [assistant, result] = sentTo('chat', { messages }).messages;
    expect(assistant).toEqual({ role: 'assistant', tool_calls: [chatCall(result.tool_call_id)] });
    expect(result.tool_call_id).toMatch(/^\w{1,40}$/);
    expect(
      sentTo('chat', { messages }, { model: { name: 'deepseek-chat' } }).messages[0]
        .reasoning_content,
    ).toBe('hm');
  });

  it("moves a tool's image after the turn's last result, and says that a tool failed", () => {
    const image = { type: 'image', source: { type: 'url', url: 'https://example.com/a.png' } };
    const content = [
      { type: 'tool_result', tool_use_id: 'c1', content: [image] },
      { type: 'tool_result', tool_use_id: 'c2', content: 'gone', is_error: true },
    ];
    expect(
      callOf(requestOf('anthropic', { messages: [{ role: 'user', content }] }), 'chat').sent
        .messages,
    ).toMatchObject([
      { role: 'tool', tool_call_id: 'c1' },
      { role: 'tool', content: 'Error: gone' },
      { role: 'user', content: [{ image_url: { url: image.source.url } }] },
    ]);
  });

  it("speaks Qwen's variant", () => {
    const messages = [{ role: 'developer', content: 'a' }];
    expect(sentTo('qwen', { messages, reasoning_effort: 'low', max_completion_tokens: 9 })).toEqual(
      {
        model: 'qwen3.8-max',
        messages: [{ role: 'system', content: 'a' }],
        enable_thinking: true,
        max_completion_tokens: 9,
      },
    );
    const forced = { tools: TOOLS, tool_choice: 'required' };
    expect(sentTo('qwen', forced).enable_thinking).toBe(false);
    expect(tryCall(requestOf('chat', { ...forced, enable_thinking: true }), 'qwen')).toHaveProperty(
      'unsupported',
    );
  });
});

describe('a call on Responses', () => {
  it('leaves out the ids and reasoning that we made up, and keeps what OpenAI made', () => {
    const real = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'E' };
    const message = { type: 'message', role: 'assistant', content: 'a' };
    const call = { type: 'function_call', call_id: 'c1', name: 'f', arguments: '{}' };
    const input = [
      real,
      { ...message, id: 'msg_1' },
      { type: 'reasoning', id: makeId('rs_'), summary: [] },
      { type: 'item_reference', id: makeId('rs_') },
      { ...message, id: makeId('msg_') },
      { ...call, id: makeId('fc_') },
    ];
    expect(callOf(requestOf('responses', { input }), 'responses').sent.input).toEqual([
      real,
      { ...message, id: 'msg_1' },
      message,
      call,
    ]);
  });

  it('drops and names an effort that the model has refused', () => {
    const request = requestOf('responses', { reasoning: { effort: 'none', summary: 'auto' } });
    const call = callOf(request, 'responses', { refused: ['reasoning.effort'] });
    expect([call.sent.reasoning, call.dropped]).toEqual([
      { summary: 'auto' },
      ['reasoning.effort'],
    ]);
  });

  it('stores nothing, keeps tools lax and names what it drops, when translated', () => {
    const call = callOf(
      requestOf('chat', { tools: TOOLS, seed: 1, stop: 'x', max_tokens: 1 }),
      'responses',
    );
    expect(call.sent).toMatchObject({
      store: false,
      tools: [{ strict: false }],
      max_output_tokens: 16,
    });
    expect(call.dropped).toEqual(['stop', 'seed']);
  });
});

describe('a call to Ollama', () => {
  it('forbids cutting the prompt, and carries the settings as options', () => {
    const fields = {
      max_tokens: 9,
      seed: 1,
      stop: 'x',
      reasoning_effort: 'none',
      response_format: { type: 'json_object' },
    };
    expect(sentTo('ollama', fields, { model: { contextWindow: 8192 } })).toEqual({
      model: 'llama3.2',
      messages: HI,
      stream: false,
      truncate: false,
      shift: false,
      think: false,
      format: 'json',
      options: { num_ctx: 8192, num_predict: 9, seed: 1, stop: ['x'] },
    });
  });

  it("gives a result its tool's name, and a call its arguments as an object", () => {
    const messages = [
      { role: 'assistant', tool_calls: [chatCall('c1')] },
      { role: 'tool', tool_call_id: 'c1', content: 'ok' },
    ];
    expect(sentTo('ollama', { messages }).messages).toMatchObject([
      { tool_calls: [{ function: { arguments: {} } }] },
      { tool_name: 'f' },
    ]);
  });

  it.each([
    [imageAt('https://example.com/a.png'), 'images by URL'],
    [imageAt('./photo.png'), 'images by URL'],
    [imageAt('data:image/png;base64,./photo1.png'), 'an image that is not valid base64'],
    [{ tools: TOOLS, tool_choice: 'required' }, 'forced tool choice'],
    [
      { tools: [{ function: { name: 'f', parameters: { properties: { a: { $ref: '#' } } } } }] },
      'a tool schema with one of $ref, oneOf, allOf',
    ],
  ])('is unsupported with %j', (fields, unsupported) => {
    expect(tryCall(requestOf('chat', fields), 'ollama')).toEqual({ unsupported });
  });
});
