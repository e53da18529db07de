import { afterEach, describe, expect, it } from '@jest/globals';
import { simulated, startGateway, startSimulator } from '../../support/index.js';
import { ask, CALLERS, PARAMETERS, PROVIDERS, TOOLS } from './callers.js';

const simulator = await startSimulator();
const { url } = await startGateway(simulated(simulator, PROVIDERS));
afterEach(() => simulator.heal());

const PIXEL = 'iVBORw0KGgoAAAANSUhEUg==';
const DATA_URL = `data:image/png;base64,${PIXEL}`;
const SCHEMA = { ...PARAMETERS, required: ['x'], additionalProperties: false };
const cache_control = { type: 'ephemeral' };
const user = (...content) => [{ role: 'user', content }];

/** Each feature in each caller's words. */
const ASKING = {
  chat: {
    system: {
      messages: [
        { role: 'system', content: 'rule one' },
        { role: 'developer', content: 'rule two' },
        ...user({ type: 'text', text: 'hi' }),
      ],
    },
    image: { messages: user({ type: 'image_url', image_url: { url: DATA_URL } }) },
    schema: {
      response_format: {
        type: 'json_schema',
        json_schema: { name: 's', schema: SCHEMA, strict: true },
      },
    },
    forced: { tool_choice: { type: 'function', function: { name: 'f' } } },
    reasoning: { reasoning_effort: 'low' },
    stop: { stop: [' from'] },
    marked: { messages: user({ type: 'text', text: 'hi', cache_control }) },
  },
  responses: {
    system: {
      instructions: 'rule one',
      input: [
        { role: 'developer', content: 'rule two' },
        ...user({ type: 'input_text', text: 'hi' }),
      ],
    },
    image: { input: user({ type: 'input_image', image_url: DATA_URL, detail: 'auto' }) },
    schema: { text: { format: { type: 'json_schema', name: 's', schema: SCHEMA, strict: true } } },
    forced: { tool_choice: { type: 'function', name: 'f' } },
    reasoning: { reasoning: { effort: 'low', summary: 'auto' } },
    marked: {
      input: user({
        type: 'input_text',
        text: 'hi',
        prompt_cache_breakpoint: { mode: 'explicit' },
      }),
    },
  },
  anthropic: {
    system: { system: ['rule one', 'rule two'].map((text) => ({ type: 'text', text })) },
    image: {
      messages: user({
        type: 'image',
        source: { type: 'base64', media_type: 'image/png', data: PIXEL },
      }),
    },
    schema: { output_config: { format: { type: 'json_schema', schema: SCHEMA } } },
    forced: { tool_choice: { type: 'tool', name: 'f' } },
    reasoning: { thinking: { type: 'adaptive' } },
    stop: { stop_sequences: [' from'] },
    marked: { messages: user({ type: 'text', text: 'hi', cache_control }) },
  },
};

const FINISHES = {
  chat: { stop: 'stop', tools: 'tool_calls', length: 'length', filtered: 'content_filter' },
  responses: {
    stop: 'completed',
    tools: 'completed',
    length: 'max_output_tokens',
    filtered: 'content_filter',
  },
  anthropic: { stop: 'end_turn', tools: 'tool_use', length: 'max_tokens', filtered: 'refusal' },
};

const PAIRS = CALLERS.flatMap((caller) =>
  Object.keys(PROVIDERS).flatMap((model) => [false, true].map((stream) => [caller, model, stream])),
);

// The simulator refuses what the real providers refuse, so every answer here is to a valid request.
describe.each(PAIRS)('a %s caller at %s, streamed: %s', (caller, model, stream) => {
  const asking = ASKING[caller];
  const finishes = FINISHES[caller];
  const isOllama = model === 'local';
  const send = (fields, behaviour = {}) => {
    simulator.script(model, behaviour);
    return ask(url, caller, { model, stream, ...fields });
  };
  const received = () => JSON.stringify(simulator.calls(model).at(-1).body);

  it('gets multi-byte text and its usage, under its system messages', async () => {
    const usage = { input: 50, cached: 20, output: 9, reasoning: 4 };
    const answer = await send(asking.system, { text: '한글 你好 🙂', usage });
    expect(answer).toMatchObject({ text: '한글 你好 🙂', finish: finishes.stop });
    expect(answer.usage).toMatchObject({ input: 50, cached: isOllama ? 0 : 20, output: 9 });
    if (!isOllama && model !== 'claude') expect(answer.usage.reasoning).toBe(4);
    expect(
      received()
        .match(/rule \w+/g)
        .sort(),
    ).toEqual(['rule one', 'rule two']);
  });

  it('gets text and parallel tool calls, each with its own id', async () => {
    const inputs = [{ x: 1 }, { x: 2 }, {}];
    const toolCalls = inputs.map((input) => ({ name: 'f', arguments: input }));
    const answer = await send({ tools: TOOLS[caller] }, { text: 'On it.', toolCalls });
    expect(answer).toMatchObject({ text: 'On it.', finish: finishes.tools });
    expect(answer.calls.map((call) => call.input)).toEqual(inputs);
    expect(new Set(answer.calls.map((call) => call.id)).size).toBe(3);
  });

  it(isOllama ? 'is told that a tool cannot be forced' : 'can force a tool', async () => {
    const answer = send({ tools: TOOLS[caller], ...asking.forced });
    if (isOllama) await expect(answer).rejects.toThrow(/400 .*forced tool choice/);
    else expect((await answer).calls).toMatchObject([{ name: 'f' }]);
  });

  it('has its image reach the model', async () => {
    await send(asking.image);
    expect(received()).toContain(PIXEL);
  });

  it('gets JSON of its schema', async () => {
    expect(JSON.parse((await send(asking.schema)).text)).toEqual({ x: expect.any(Number) });
  });

  it('gets the reasoning apart from the answer', async () => {
    const answer = await send(asking.reasoning, {
      reasoning: ['a', 'b', 'c'],
      rawReasoning: true,
      text: 'ok',
    });
    expect(answer).toMatchObject({ reasoning: 'abc', text: 'ok' });
  });

  it('is told why an answer ended early', async () => {
    expect((await send({}, { finish: 'length' })).finish).toBe(finishes.length);
    if (!isOllama) {
      expect((await send({}, { finish: 'content_filter' })).finish).toBe(finishes.filtered);
    }
  });

  it("has Anthropic's cache mark sent to Anthropic alone", async () => {
    await send(asking.marked);
    expect(received().includes('cache_control')).toBe(model === 'claude');
  });

  if (asking.stop && model !== 'gptResponses') {
    it('has its stop sequence obeyed', async () => {
      expect((await send(asking.stop)).text).toBe('Hello');
    });
  }
});
