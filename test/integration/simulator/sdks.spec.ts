import Anthropic from '@anthropic-ai/sdk';
import { describe, expect, it } from '@jest/globals';
import OpenAI from 'openai';
import { hi, provider } from './clients.js';

const usage = { input: 100, cached: 60, cacheWrite: 10, output: 20, reasoning: 5 };
const toolRounds = [
  [
    { name: 'tide', arguments: { port: '青岛' } },
    { name: 'tide', arguments: { port: 'Hull' } },
  ],
  [{ name: 'tide' }],
];
const playedRounds = [[{ port: '青岛' }, { port: 'Hull' }], [{}], []];
const schema = {
  type: 'object',
  properties: { height: { type: 'number' }, tags: { type: 'array', items: { enum: ['neap'] } } },
  additionalProperties: false,
};
const sample = { height: 1, tags: ['neap'] };

describe.each([false, true])('with streaming %s', (stream) => {
  describe.each(['openai', 'qwen'])('%s chat through the openai SDK', (type) => {
    const complete = (at, fields) => {
      const { completions } = at.openai(type).chat;
      const request = { model: 'm', messages: hi, ...fields };
      if (!stream) return completions.create(request);
      const options = { stream_options: { include_usage: true } };
      return completions.stream({ ...request, ...options }).finalChatCompletion();
    };

    it('names the provider and reports inclusive usage', async () => {
      const at = provider({ usage });
      expect(await complete(at, {})).toMatchObject({
        choices: [{ message: { content: at.greeting }, finish_reason: 'stop' }],
        usage: {
          prompt_tokens: 100,
          total_tokens: 120,
          prompt_tokens_details: { cached_tokens: 60 },
          completion_tokens_details: { reasoning_tokens: 5 },
        },
      });
    });

    it('plays a tool loop and then quotes the results', async () => {
      const at = provider({ toolRounds });
      const messages = [...hi];
      for (const expected of playedRounds) {
        const { message } = (await complete(at, { messages })).choices[0];
        const calls = message.tool_calls ?? [];
        expect(calls.map((call) => JSON.parse(call.function.arguments))).toEqual(expected);
        messages.push(message);
        for (const { id } of calls) {
          messages.push({ role: 'tool', tool_call_id: id, content: '4m' });
        }
      }
      expect(messages.at(-1).content).toBe(`${at.greeting} The tools said: 4m, 4m, 4m`);
    });

    it('fills in a schema, and stops at the token cap', async () => {
      const response_format = { type: 'json_schema', json_schema: { name: 'tide', schema } };
      const filled = await complete(provider(), { response_format });
      expect(JSON.parse(filled.choices[0].message.content)).toEqual(sample);
      expect((await complete(provider(), { max_tokens: 2 })).choices).toMatchObject([
        { message: { content: 'Hello from' }, finish_reason: 'length' },
      ]);
    });
  });

  describe('Responses through the openai SDK', () => {
    const respond = (at, fields) => {
      const { responses } = at.openai();
      const request = { model: 'm', input: 'hi', ...fields };
      return stream ? responses.stream(request).finalResponse() : responses.create(request);
    };

    it.each([
      [false, { summary: [{ type: 'summary_text', text: 'a b' }] }],
      [true, { summary: [], content: [{ type: 'reasoning_text', text: 'a b' }] }],
    ])('puts reasoning ahead of the text, with rawReasoning %s', async (rawReasoning, item) => {
      const answer = await respond(provider({ reasoning: 'a b', text: 'ok', rawReasoning }), {});
      expect(answer.output).toMatchObject([item, { content: [{ text: 'ok' }] }]);
    });

    it('plays a tool loop and takes its own reasoning back', async () => {
      const at = provider({ toolRounds, reasoning: 'hm' });
      const input = [...hi];
      for (const expected of playedRounds) {
        const { output } = await respond(at, { input, include: ['reasoning.encrypted_content'] });
        const calls = output.filter((item) => item.type === 'function_call');
        expect(calls.map((call) => JSON.parse(call.arguments))).toEqual(expected);
        input.push(...output);
        for (const { call_id } of calls) {
          input.push({ type: 'function_call_output', call_id, output: '4m' });
        }
      }
    });
  });

  describe('Messages through the Anthropic SDK', () => {
    const create = (at, fields) => {
      const { messages } = at.anthropic();
      const request = { model: 'claude-sonnet-5-6', max_tokens: 64, messages: hi, ...fields };
      return stream ? messages.stream(request).finalMessage() : messages.create(request);
    };

    it('counts cached tokens beside the input, and names the stop sequence', async () => {
      expect(await create(provider({ usage }), { stop_sequences: [' the'] })).toMatchObject({
        content: [{ type: 'text', text: 'Hello from' }],
        stop_reason: 'stop_sequence',
        stop_sequence: ' the',
        usage: { input_tokens: 30, cache_read_input_tokens: 60, cache_creation_input_tokens: 10 },
      });
    });

    it('plays a tool loop with signed thinking, and refuses it after an edit', async () => {
      const at = provider({ toolRounds, reasoning: 'The tide tables will say.' });
      const messages = [...hi];
      for (const expected of playedRounds) {
        const { content } = await create(at, { messages });
        const calls = content.filter((block) => block.type === 'tool_use');
        expect(calls.map((call) => call.input)).toEqual(expected);
        const results = calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id }));
        messages.push({ role: 'assistant', content });
        messages.push({ role: 'user', content: calls.length > 0 ? results : 'thanks' });
      }
      const edits = [
        { system: 'new' },
        { model: 'claude-opus-5-6' },
        { messages: messages.with(0, { role: 'user', content: 'edited' }) },
      ];
      for (const edit of edits) {
        await expect(create(at, { messages, ...edit })).rejects.toThrow(/Invalid `signature`/);
      }
    });
  });

  describe('Ollama through its SDK', () => {
    const chat = async (at, fields) => {
      const reply = await at.ollama().chat({ model: 'm', messages: hi, stream, ...fields });
      const lines = [];
      for await (const line of stream ? reply : [reply]) lines.push(line);
      const joined = (field) => lines.map((line) => line.message[field] ?? '').join('');
      const calls = lines.flatMap((line) => line.message.tool_calls ?? []);
      return { ...lines.at(-1), text: joined('content'), thinking: joined('thinking'), calls };
    };

    it('thinks, answers in a format and counts tokens', async () => {
      const answer = await chat(provider({ usage }), { think: true, format: schema });
      expect(answer).toMatchObject({ thinking: 'Let me think.', done: true, eval_count: 20 });
      expect(JSON.parse(answer.text)).toEqual(sample);
    });

    it('says stop after a tool call, whose arguments are an object', async () => {
      expect(await chat(provider({ toolCalls: toolRounds[0] }), {})).toMatchObject({
        done_reason: 'stop',
        calls: toolRounds[0].map((call) => ({ function: call })),
      });
    });

    it('cuts a long prompt in silence unless told not to', async () => {
      const at = provider();
      const long = { messages: [{ role: 'user', content: 'x'.repeat(2000) }] };
      const options = { num_ctx: 256 };
      expect(await chat(at, { ...long, options })).toMatchObject({ prompt_eval_count: 256 });
      expect(at.calls()[0].truncated).toBe(true);
      await expect(chat(at, { ...long, options, truncate: false })).rejects.toThrow(/exceeds/);
    });
  });
});

describe('the other endpoints', () => {
  it('gives one text one unit vector, as floats, as base64 and from Ollama', async () => {
    const at = provider();
    const request = { model: 'm', input: ['ebb', 'flow'], dimensions: 8 };
    const vectors = async (fields) =>
      (await at.openai().embeddings.create({ ...request, ...fields })).data.map((one) => [
        ...one.embedding,
      ]);
    const floats = await vectors({ encoding_format: 'float' });
    expect(await vectors({})).toEqual(floats);
    expect((await at.ollama().embed(request)).embeddings).toEqual(floats);
    expect(floats[0]).not.toEqual(floats[1]);
    expect(Math.hypot(...floats[0])).toBeCloseTo(1);
  });

  it('counts the tokens that a message is then charged', async () => {
    const { messages } = provider().anthropic();
    const request = { model: 'm', system: 'Be brief.', messages: hi };
    const { input_tokens } = await messages.countTokens(request);
    expect((await messages.create({ ...request, max_tokens: 9 })).usage).toMatchObject({
      input_tokens,
    });
  });

  it("raises each SDK's typed error, with Retry-After", async () => {
    const at = provider({ fault: 'rate_limit', retryAfterMs: 1500 });
    const request = { model: 'm', messages: hi, max_tokens: 9 };
    const fromOpenAi = await at
      .openai()
      .chat.completions.create(request)
      .catch((error) => error);
    expect(fromOpenAi).toBeInstanceOf(OpenAI.RateLimitError);
    expect(fromOpenAi.headers.get('retry-after-ms')).toBe('1500');
    const fromAnthropic = await at
      .anthropic()
      .messages.create(request)
      .catch((error) => error);
    expect(fromAnthropic).toBeInstanceOf(Anthropic.RateLimitError);
    expect(fromAnthropic.headers.get('retry-after')).toBe('2');
    await expect(at.ollama().chat(request)).rejects.toMatchObject({ status_code: 429 });
  });
});
