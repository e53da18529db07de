// Whose fault a provider's refusal is, in the words and shapes that providers have been seen to use.
import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  pairs,
  rawEvents,
  rawJson,
  readReply,
  startGateway,
  startSimulator,
} from '../support/index.js';

const anthropicError = (type, message, code) => ({
  type: 'error',
  error: { type, message, details: code && { error_code: code } },
});
const onAnthropic = (status, ...error) => ({
  type: 'anthropic',
  ...rawJson(anthropicError(...error), status),
});
const TOO_MANY_TOKENS =
  'Request too large for model `llama` in organization `org_01hw8f0aa0ekmrn70ffm2zkdv1` on tokens per minute (TPM): Limit 6000';

const ABOUT_THE_ACCOUNT = {
  // https://www.npmjs.com/package/@anthropic-ai/sdk
  'on-hold': onAnthropic(400, 'invalid_request_error', 'No.', 'organization_on_hold'),
  contract: onAnthropic(400, 'invalid_request_error', 'No.', 'contract_spend_limit_reached'),
  // https://github.com/anthropics/claude-code/issues/19028
  disabled: onAnthropic(400, 'invalid_request_error', 'This organization has been disabled.'),
  // https://github.com/openai/codex/issues/1352
  'xai-key': rawJson(
    { code: 'Client specified an invalid argument', error: 'Incorrect API key provided: sk***b7.' },
    400,
  ),
  // https://github.com/google/timesketch/pull/3703
  'gemini-key': rawJson([{ error: { code: 400, message: 'API key not valid.' } }], 400),
  // https://github.com/songquanpeng/one-api/issues/1764
  restricted: rawJson({ error: { message: 'No.', code: 'organization_restricted' } }, 400),
};

const ABOUT_THE_REQUEST = {
  // https://github.com/HunorLaczko/ha-groq-cloud-api/issues/27
  'groq-413': rawJson({ error: { message: TOO_MANY_TOKENS, code: 'rate_limit_exceeded' } }, 413),
  // https://github.com/can1357/oh-my-pi/issues/9569
  afford: rawJson(
    { error: { code: 402, message: 'This request requires more credits, or fewer max_tokens.' } },
    402,
  ),
  // https://github.com/cline/cline/issues/3120
  'too-long': rawJson({ error: "This model's maximum prompt length is 131072" }, 400),
  // https://github.com/getsentry/sentry-mcp/issues/106
  description: rawJson(
    {
      error: {
        message: "Invalid 'tools[13].function.description': string too long.",
        param: 'tools[13].function.description',
      },
    },
    400,
  ),
  // https://www.npmjs.com/package/@anthropic-ai/sdk
  schemas: {
    type: 'anthropic',
    ...rawJson(
      anthropicError('rate_limit_error', 'No.', 'schema_compilation_rate_limit_exceeded'),
      429,
      { 'retry-after': '60' },
    ),
  },
};

const REASON = 'The moon is in the wrong phase.';
const SHAPES = {
  usual: rawJson({ error: { message: REASON } }, 400),
  // https://github.com/securo-finance/securo/issues/884
  list: rawJson([{ error: { code: 400, message: REASON, status: 'INVALID_ARGUMENT' } }], 400),
  detail: rawJson({ detail: REASON }, 422),
  errors: rawJson({ errors: [{ code: 7, message: REASON }] }, 418),
  text: rawJson(REASON, 451),
  routed: rawJson(
    {
      error: {
        message: 'Provider returned error',
        metadata: { raw: JSON.stringify({ error: { message: REASON } }) },
      },
    },
    400,
  ),
  'in-200': rawJson({ error: { code: 400, message: REASON } }),
  // https://github.com/sgl-project/sglang/issues/12081
  'in-stream': { stream: true, ...rawEvents([{ error: { code: 400, message: REASON } }]) },
  'list-in-stream': { stream: true, ...rawEvents([[{ error: { code: 400, message: REASON } }]]) },
};

let simulator, gateway;

beforeAll(async () => {
  simulator = await startSimulator();
  const cases = Object.entries({ ...ABOUT_THE_ACCOUNT, ...ABOUT_THE_REQUEST, ...SHAPES });
  const config = pairs(simulator, {
    ...Object.fromEntries(cases.map(([name, { type = 'openai' }]) => [name, { a: { type } }])),
    named: {},
    'too-many': { a: { name: 'gpt-5.4-mini' }, b: false },
    'many-tools': { a: { name: 'gpt-5.4-mini' }, b: { type: 'anthropic' } },
    'many-at-groq': { a: { type: 'groq' }, b: { type: 'anthropic' } },
    'many-functions': { a: { type: 'gemini' }, b: { type: 'anthropic' } },
    thread: { a: { type: 'anthropic' } },
    forged: {},
    alone: { a: { name: 'mistral-large' }, b: false },
  });
  // As a server that no vendor describes, so that its limit is not known ahead.
  config.providers['many-at-groq-a'].type = 'openai';
  gateway = await startGateway(config);
});

const chat = async (model, body) => readReply(await gateway.chat({ model, ...body }));
const callsTo = (route) => ['a', 'b'].map((end) => simulator.calls(`${route}-${end}`).length);

/** Asks in the first model's own dialect, and gives the model that answered. */
async function answerer(model, { type }) {
  const path = type === 'anthropic' ? '/v1/messages' : '/v1/chat/completions';
  const messages = [{ role: 'user', content: 'hi' }];
  const response = await gateway.post(path, { model, messages, max_tokens: 50 });
  await response.text();
  return response.headers.get('x-seawall-model');
}

it.each(Object.entries(ABOUT_THE_ACCOUNT))('rests the account after %s', async (name, reply) => {
  simulator.script(`${name}-a`, { raw: reply.raw });
  const answerers = [await answerer(name, reply), await answerer(name, reply)];
  expect(answerers).toEqual([`${name}-b`, `${name}-b`]);
  expect(callsTo(name)).toEqual([1, 2]);
});

it.each(Object.entries(ABOUT_THE_REQUEST))('moves one request on after %s', async (name, reply) => {
  simulator.script(`${name}-a`, [{ raw: reply.raw }, {}]);
  const answerers = [await answerer(name, reply), await answerer(name, reply)];
  expect(answerers).toEqual([`${name}-b`, `${name}-a`]);
});

describe.each(Object.entries(SHAPES))('a refusal in the shape %s', (name, { raw, stream }) => {
  it('moves on after one call, and never opens the breaker', async () => {
    simulator.script(`${name}-a`, { raw });
    for (let turn = 0; turn < 12; turn++) {
      expect(await chat(name, { stream })).toMatchObject({ status: 200, model: `${name}-b` });
    }
    expect(callsTo(name)).toEqual([12, 12]);
  });

  it('comes back with its reason if no model answers', async () => {
    simulator.script(`${name}-b`, { fault: 'bad_request' });
    expect(await chat(name, { stream })).toMatchObject({ status: 400, error: { message: REASON } });
  });
});

describe('more tools than a provider takes', () => {
  const functions = (count) => Array.from({ length: count }, (_, index) => ({ name: `f${index}` }));
  const tools = (count) => functions(count).map((one) => ({ type: 'function', function: one }));

  it.each(['many-tools', 'many-at-groq'])('go to the next model of %s', async (route) => {
    expect((await chat(route, { tools: tools(129) })).model).toBe(`${route}-b`);
    expect((await chat(route, { tools: tools(128) })).model).toBe(`${route}-a`);
  });

  it("go to the next model from Gemini's API", async () => {
    const response = await gateway.post('/v1beta/models/many-functions:generateContent', {
      contents: [{ role: 'user', parts: [{ text: 'hi' }] }],
      tools: [{ functionDeclarations: functions(513) }],
    });
    expect(response.headers.get('x-seawall-model')).toBe('many-functions-b');
  });

  it('are refused with the reason where no model takes them', async () => {
    expect(await chat('too-many', { tools: tools(129) })).toMatchObject({
      status: 400,
      error: { param: 'tools', message: expect.stringContaining('maximum length 128') },
    });
  });
});

describe('a refusal that blames the request', () => {
  it.each([
    { error: { message: 'No.', param: 'messages[0].content' } },
    { error: { message: 'messages.0.content: Input should be a list' } },
    { error: { message: "'messages' must contain the word json" } },
    { message: 'min_p must be in [0, 1]', object: 'error' },
    { detail: [{ loc: ['body', 'min_p'], msg: 'Extra inputs are not permitted' }] },
  ])('goes straight to the caller: %j', async (body) => {
    simulator.script('named-a', rawJson(body, 400));
    expect(await chat('named', { min_p: 2 })).toMatchObject({ status: 400, attempts: 1 });
  });

  it('by its code does so too', async () => {
    const { raw } = onAnthropic(404, 'not_found_error', 'No.', 'thread_not_found');
    simulator.script('thread-a', { raw });
    await answerer('thread', { type: 'anthropic' });
    expect(callsTo('thread')).toEqual([1, 0]);
  });

  // https://github.com/editor-code-assistant/eca/issues/231
  it('for the name of its token cap is sent again under the other name', async () => {
    const detail = [
      { loc: ['body', 'max_completion_tokens'], msg: 'Extra inputs are not permitted' },
    ];
    simulator.script('alone-a', [rawJson({ object: 'error', message: { detail } }, 422), {}]);
    expect((await chat('alone', { max_completion_tokens: 70 })).status).toBe(200);
    expect(simulator.calls('alone-a').at(-1).body.max_tokens).toBe(70);
  });

  it("rests nobody by quoting a field that reads like the account's trouble", async () => {
    const field = 'Incorrect API key provided';
    simulator.script('forged-a', [rawJson({ error: `${field}: unknown field` }, 400), {}]);
    await chat('forged', { [field]: 1 });
    expect((await chat('forged')).model).toBe('forged-a');
  });
});

it.each([
  [TOO_MANY_TOKENS, /in organization `\[id\]` on tokens/],
  [
    'Too many for team e9fe19cb-de96-4c57-9ffb-2f1b9c631ce2 today',
    /^Too many for team \[id\] today$/,
  ],
  ['The key sk-WRQsP********xQBt may not', /^The key \[key\] may not$/],
  ['The key sk-proj-ab...XY12 may not', /^The key \[key\] may not$/],
  ['The key that ends in alone-a may not', /^The key that ends in \[key\] may not$/],
  [
    'No user_profile_id for call_8fA2 of this account type',
    /^No user_profile_id for call_8fA2 of this account type$/,
  ],
])('keeps keys and account ids out of the reason %s', async (message, shown) => {
  simulator.script('alone-a', rawJson({ error: { message } }, 400));
  expect((await chat('alone')).error.message).toMatch(shown);
});

it('asks for a reply that is not compressed', async () => {
  await chat('named');
  expect(simulator.calls('named-a').at(-1).headers['accept-encoding']).toBe('identity');
});
