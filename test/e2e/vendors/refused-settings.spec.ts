// A server that no vendor describes says in its own words what it does not take.
import { expect, it } from '@jest/globals';
import { rawJson } from '../../support/index.js';
import { PATHS, SMALLEST } from '../translation/callers.js';
import { startStage } from './stage.js';

/** Too little for the longest answer, so a request with no cap is given one. */
const ON_A_BUDGET = {
  name: 'unknown',
  price: { input: 1, output: 10 },
  limits: { spend: '2/day' },
};

const { simulator, gateway, watching } = await startStage({
  chat: { type: 'openai', name: 'unknown' },
  responses: { type: 'openai', name: 'unknown', api: 'responses' },
  messages: { type: 'anthropic', name: 'unknown' },
  converse: { type: 'bedrock', name: 'acme.unknown-v1:0' },
  gemini: 'gemini',
  'gemini-on-a-budget': { type: 'gemini', ...ON_A_BUDGET },
  'chat-on-a-budget': { type: 'openai', ...ON_A_BUDGET },
});

/** Sends a request that the model refuses once. */
async function refusedWith(message, model, caller, fields) {
  const refusal = rawJson(model === 'converse' ? { message } : { error: { message } }, 400);
  simulator.script(model, [refusal, {}]);
  const { result, calls } = await watching(model, () =>
    gateway.post(PATHS[caller], { ...SMALLEST[caller], ...fields, model }),
  );
  const sent = calls.map(({ body }) => JSON.stringify(body));
  return { status: result.status, dropped: result.headers.get('x-seawall-dropped'), sent };
}

it.each([
  ['invalid temperature: only 1 is allowed for this model', 'chat', { temperature: 0.37 }, '0.37'],
  [
    '`temperature` and `top_p` cannot both be specified.',
    'chat',
    { top_p: 0.41, temperature: 1 },
    '0.41',
  ],
  ['top_p must be 1 when using greedy sampling.', 'chat', { top_p: 0.43 }, '0.43'],
  [
    'Invalid JSON payload received. Unknown name "seed": Cannot find field.',
    'chat',
    { seed: 4711 },
    '4711',
  ],
  ["Extra inputs are not permitted, field: 'store'", 'chat', { store: false }, 'store'],
  ['"llama3" does not support thinking', 'chat', { reasoning_effort: 'high' }, 'high'],
  ["This model doesn't support the topP field.", 'converse', { top_p: 0.47 }, '0.47'],
  ["This model doesn't support the stopSequences field.", 'converse', { stop: ['END'] }, 'END'],
])('after "%s" the call is made without it', async (message, model, fields, value) => {
  const { status, dropped, sent } = await refusedWith(message, model, 'chat', fields);
  expect([status, dropped]).toEqual([200, Object.keys(fields)[0]]);
  expect(sent.map((body) => body.includes(value))).toEqual([true, false]);
});

const GEMINIS_RANGE =
  'It has a maxOutputTokens value of 32001 but the supported range is from 1 to 8193.';

it.each([
  ['Range of max_tokens should be [1, 8192]', 'chat'],
  ['invalid params, model[MiniMax-M2] does not support max tokens > 8192 (2013)', 'chat'],
  [GEMINIS_RANGE, 'gemini'],
  ["Invalid 'max_output_tokens': integer above maximum value.", 'responses'],
  ['max_tokens: 32001 > 8192, which is the maximum allowed number of output tokens', 'messages'],
])('after "%s" a translation is sent without the cap', async (message, model) => {
  const caller = model === 'messages' ? 'chat' : 'anthropic';
  const { status, dropped, sent } = await refusedWith(message, model, caller, {
    max_tokens: 32_001,
  });
  expect([status, dropped]).toEqual([200, 'max_tokens']);
  expect(sent.map((body) => body.includes('32001'))).toEqual([true, false]);
});

it("a cap that is below the model's range is never left out", async () => {
  const message = 'Range of max_tokens should be [10, 8192]';
  const { status, sent } = await refusedWith(message, 'chat', 'anthropic', { max_tokens: 5 });
  expect([status, sent.length]).toEqual([400, 1]);
});

it.each([
  [GEMINIS_RANGE, 'gemini', '/v1beta/models/gemini-on-a-budget:generateContent'],
  ['model[MiniMax-M2] does not support max tokens > 8192', 'chat', PATHS.chat],
  ['max_tokens must not exceed 8192', 'chat', PATHS.chat],
  ['8192 is the maximum for max_tokens', 'chat', PATHS.chat],
])(
  'after "%s" a pass-through goes without the cap that a budget gave it',
  async (message, api, path) => {
    const model = `${api}-on-a-budget`;
    const body =
      api === 'chat' ? { ...SMALLEST.chat, model } : { contents: [{ parts: [{ text: 'hi' }] }] };
    simulator.script(model, [rawJson({ error: { message } }, 400), {}]);
    const { result, calls } = await watching(model, () => gateway.post(path, body));
    const areCapped = calls.map((call) => /"max\w+tokens"/i.test(JSON.stringify(call.body)));
    expect([result.status, areCapped]).toEqual([200, [true, false]]);
  },
);

it("a value that is out of range is the caller's to mend", async () => {
  const message = '`temperature` must be less than or equal to 1';
  const { status, sent } = await refusedWith(message, 'chat', 'chat', { temperature: 1.9 });
  expect([status, sent.length]).toEqual([400, 1]);
});
