// Tool loops through the official SDKs, against simulated vendors that enforce their own rules.
import Anthropic from '@anthropic-ai/sdk';
import { describe, expect, it } from '@jest/globals';
import OpenAI from 'openai';
import { startStage, VENDOR_MODELS, VENDORS } from './stage.js';

const BY_NAME = ['deepseek', 'mistral', 'qwen', 'vllm', 'xai'];
const { simulator, gateway, watching } = await startStage({
  ...VENDOR_MODELS,
  ...Object.fromEntries(BY_NAME.map((type) => [`named-${type}`, { type, as: 'openai' }])),
  'compatible-gemini': { type: 'together', as: 'openai', name: 'gemini-3-flash' },
});

const openai = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: 'unused' });
const anthropic = new Anthropic({ baseURL: gateway.url, apiKey: 'unused' });
const [name, schema] = ['look_up', { type: 'object', properties: { id: { type: 'string' } } }];
const THOUGHT = 'Ponder';
const SCRIPT = {
  reasoning: [THOUGHT],
  toolRounds: [[{ name, arguments: { id: '1' } }, { name }], [{ name, arguments: { id: '2' } }]],
};

/** Each takes one turn as an agent does: it adds the reply and its results, and gives any final text. */
const TURNS = {
  async chat(model, stream, messages) {
    const tools = [{ type: 'function', function: { name, parameters: schema } }];
    const body = { model, messages, tools, reasoning_effort: 'high' };
    const { completions } = openai.chat;
    const reply = await (stream
      ? completions.stream(body).finalChatCompletion()
      : completions.create(body));
    const [{ message }] = reply.choices;
    const calls = message.tool_calls ?? [];
    messages.push(
      message,
      ...calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: 'found' })),
    );
    return calls.length === 0 && message.content;
  },

  async responses(model, stream, input) {
    const body = {
      model,
      input,
      store: false,
      include: ['reasoning.encrypted_content'],
      reasoning: { effort: 'high', summary: 'auto' },
      tools: [{ type: 'function', name, parameters: schema }],
    };
    const { responses } = openai;
    const { output } = await (stream
      ? responses.stream(body).finalResponse()
      : responses.create(body));
    const calls = output.filter(({ type }) => type === 'function_call');
    input.push(
      ...output,
      ...calls.map(({ call_id }) => ({ type: 'function_call_output', call_id, output: 'found' })),
    );
    return calls.length === 0 && output.at(-1).content[0].text;
  },

  async messages(model, stream, messages) {
    const body = {
      model,
      messages,
      max_tokens: 4096,
      thinking: { type: 'adaptive' },
      tools: [{ name, input_schema: schema }],
    };
    const { messages: api } = anthropic;
    const { content } = await (stream ? api.stream(body).finalMessage() : api.create(body));
    const results = content
      .filter(({ type }) => type === 'tool_use')
      .map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: 'found' }));
    messages.push({ role: 'assistant', content }, { role: 'user', content: results });
    return results.length === 0 && content.at(-1).text;
  },
};

/** Three turns, each on the next of `models`. Gives the last one's call. */
async function runLoop(api, stream, models) {
  const history = [{ role: 'user', content: 'Find it.' }];
  let last;
  for (const model of models) {
    simulator.script(model, SCRIPT);
    last = await watching(model, () => TURNS[api](model, stream, history));
    expect([model, last.refusals]).toEqual([model, []]);
  }
  expect(last.result).toContain('The tools said: found, found, found');
  return JSON.stringify(last.sent);
}

const timesIn = (text, word) => text.split(word).length - 1;

describe.each(Object.keys(TURNS))('a tool loop on %s', (api) => {
  describe.each([false, true])('with stream %s', (stream) => {
    it.each([...VENDORS, ...BY_NAME.map((type) => `named-${type}`)])(
      'finishes on %s, which gets its reasoning back',
      async (model) => {
        const sent = await runLoop(api, stream, [model, model, model]);
        // xAI's Chat Completions has no place for it.
        if (model.endsWith('xai')) expect(sent).not.toContain(THOUGHT);
        // Gemini wants only the signatures of its calls.
        else if (/^(gemini|vertex)$/.test(model)) {
          expect(sent.match(/"thoughtSignature":"[^"]{44}"/g)).toHaveLength(2);
        } else expect(timesIn(sent, THOUGHT)).toBeGreaterThanOrEqual(2);
      },
    );
  });

  it.each(VENDORS)('that began elsewhere finishes on %s', async (model) => {
    const others = [
      'anthropic',
      'openrouter',
      'gemini',
      'bedrock',
      'mistral',
      'openai',
      'deepseek',
    ].filter((type) => type !== model);
    for (const pair of [others.slice(0, 2), others.slice(2, 4), others.slice(-2)]) {
      expect(await runLoop(api, true, [...pair, model])).not.toContain('seawall.');
    }
  });

  it("keeps Claude's thinking from another vendor", async () => {
    const sent = await runLoop(api, false, ['anthropic', 'anthropic', 'deepseek']);
    expect(sent).not.toContain(THOUGHT);
  });

  if (api !== 'chat') {
    it('gives OpenRouter a streamed detail back in one piece', async () => {
      const history = [{ role: 'user', content: 'Find it.' }];
      simulator.script('openrouter', { ...SCRIPT, reasoning: 'In three pieces.' });
      const turn = () => TURNS[api]('openrouter', true, history);
      await turn();
      const { sent } = await watching('openrouter', turn);
      expect(sent.messages[1].reasoning_details).toMatchObject([
        { type: 'reasoning.text', text: 'In three pieces.', format: 'google-gemini-v1' },
        { type: 'reasoning.encrypted' },
      ]);
    });
  }

  // https://ai.google.dev/gemini-api/docs/thought-signatures
  it("gives Gemini its own call's signature back, and the placeholder for another's", async () => {
    const history = [{ role: 'user', content: 'Find it.' }];
    simulator.script('mistral', SCRIPT);
    await TURNS[api]('mistral', false, history);
    const extra_content = { google: { thought_signature: 'c2ln' } };
    const call = { id: 'c1', type: 'function', function: { name, arguments: '{}' }, extra_content };
    const choices = [{ message: { role: 'assistant', tool_calls: [call] }, finish_reason: 'stop' }];
    const reply = { raw: { body: JSON.stringify({ choices }) } };
    simulator.script('compatible-gemini', api === 'responses' ? [{}, reply] : reply);
    await TURNS[api]('compatible-gemini', false, history);

    simulator.heal();
    const { sent } = await watching('compatible-gemini', () =>
      TURNS[api]('compatible-gemini', false, history),
    );
    const signatures = sent.messages.flatMap(({ tool_calls: calls = [] }) =>
      calls.map((made) => made.extra_content?.google.thought_signature),
    );
    expect(signatures).toEqual(['skip_thought_signature_validator', undefined, 'c2ln']);
  });
});
