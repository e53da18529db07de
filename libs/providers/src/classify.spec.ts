import { describe, expect, it } from '@jest/globals';
import { classifyReply } from './classify.js';
import { quotaWaitMs, retryAfterMs } from './reply-headers.js';
import { VENDORS } from './vendor-list.js';

const MEANINGS = {
  retry: { result: 'api_error', retry: 'always', blame: true },
  overload: { result: 'api_error', retry: 'if_blip', blame: true },
  moveOn: { result: 'api_error', retry: 'never', blame: true },
  unexplained: { result: 'api_error', retry: 'never', blame: false },
  coolDown: { result: 'rate_limited', blame: false },
  rest: { result: 'api_error', retry: 'never', blame: false, restMs: 30_000 },
  caller: { result: 'caller_error', retry: 'never', blame: false },
  tooLong: { result: 'context_length', blame: false },
  unsupported: { result: 'unsupported', blame: false },
};

function classify(type, status, error, call) {
  const body = typeof error === 'string' && error.includes('<') ? error : JSON.stringify({ error });
  return classifyReply(
    { base: 'm', provider: { type, headers: {}, apiKeys: [] } },
    { endpoint: 'chat', body: '', passThrough: true, callersBody: { x: 1 }, ...call },
    { status, headers: {}, body },
  );
}

describe("a provider's error", () => {
  it.each([
    ['openai', 408, { message: 'x' }, 'retry'],
    ['openai', 504, '<html>', 'retry'],
    ['openai', 400, '<html>', 'unexplained'],
    ['openai', 403, '<html>', 'unexplained'],
    ['openai', 302, '<html>', 'moveOn'],
    ['openai', 413, '<html>', 'unexplained'],
    ['openai', 429, { code: 'slow_down' }, 'coolDown'],
    [
      'openai',
      429,
      { code: 'rate_limit_exceeded', message: 'Request too large for gpt on tokens per min' },
      'unsupported',
    ],
    ['openai', 429, { code: 'credit_balance_exhausted' }, 'rest'],
    ['openai', 429, { code: 'project_spend_limit_exceeded' }, 'rest'],
    ['openai', 429, { code: 'organization_usage_limit_exceeded' }, 'rest'],
    ['openai', 200, { type: 'insufficient_quota' }, 'rest'],
    ['openai', 200, { code: 'context_length_exceeded' }, 'tooLong'],
    ['openai', 200, { code: 'bio_policy' }, 'caller'],
    ['openai', 400, { message: "This model's maximum context length is 4096 tokens." }, 'tooLong'],
    ['openai', 404, { message: 'No such response.', param: 'previous_response_id' }, 'caller'],
    ['anthropic', 200, { type: 'overloaded_error' }, 'overload'],
    [
      'anthropic',
      429,
      { type: 'rate_limit_error', details: { error_code: 'enforced_spend_limit_reached' } },
      'rest',
    ],
    ['anthropic', 402, { message: 'x' }, 'rest'],
    [
      'anthropic',
      400,
      { message: 'You have reached your specified workspace API usage limits.' },
      'rest',
    ],
    [
      'anthropic',
      400,
      { message: 'x: Your credit balance is too low: Extra inputs are not permitted' },
      'caller',
    ],
    [
      'anthropic',
      400,
      {
        message: `Your credit balance is too low${' '.repeat(2000)}x: Extra inputs are not permitted`,
      },
      'unexplained',
    ],
    ['qwen', 429, { code: 'insufficient_quota', type: 'insufficient_quota' }, 'coolDown'],
    ['qwen', 400, { code: 'DataInspectionFailed' }, 'caller'],
    ['openai', 429, { type: 'exceeded_current_quota_error' }, 'rest'],
    ['anthropic', 429, { message: '[1113][Insufficient balance or no resource package.]' }, 'rest'],
    ['anthropic', 500, { type: 'api_error', message: 'insufficient balance (1008)' }, 'rest'],
    [
      'openai',
      400,
      { message: 'insufficient balance: Extra inputs', param: 'insufficient balance' },
      'caller',
    ],
    ['openai', 403, { type: 'access_terminated' }, 'rest'],
    ['openai', 403, { code: 'unsupported_country_region_territory' }, 'rest'],
    ['groq', 400, { code: 'blocked_api_access' }, 'rest'],
    ['groq', 400, { code: 'model_decommissioned' }, 'rest'],
    ['groq', 403, { code: 'model_permission_blocked_org' }, 'rest'],
    ['groq', 498, { code: 'capacity_exceeded' }, 'coolDown'],
    ['mistral', 400, { type: 'invalid_model', code: '1500' }, 'rest'],
    ['openrouter', 403, { code: 403, message: 'Key limit exceeded (total limit).' }, 'rest'],
    [
      'gemini',
      429,
      { message: 'Your billing account has exceeded its monthly spending cap.' },
      'rest',
    ],
    ['gemini', 403, { message: 'Your API key was reported as leaked.' }, 'rest'],
    [
      'gemini',
      404,
      { message: 'This model models/gemini-2.0-flash is no longer available.' },
      'rest',
    ],
    ['bedrock', 400, { message: 'This model version has reached the end of its life' }, 'rest'],
    ['ollama', 400, 'tiny does not support tools', 'unsupported'],
  ])('from %s with %i is classified (%#)', (type, status, error, meaning) => {
    const failure = classify(type, status, error);
    expect(failure).toMatchObject(MEANINGS[meaning]);
    expect(failure.restMs).toBe(MEANINGS[meaning].restMs);
  });

  it.each([
    'Prompt too long',
    'Prompt exceeds max length',
    'Your request exceeded model token limit: 262144 (requested: 270000)',
    'invalid params, context window exceeds limit',
    'Please reduce the length of the messages or completion.',
    'Input length 9000 exceeds the maximum allowed input length of 8192 tokens.',
    'tokens to keep from the initial prompt is greater than the context length',
    'prompt too long; exceeded max context length by 4 tokens',
    'input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000',
  ])('that says "%s" is about the window, on any API', (message) => {
    for (const type of ['openai', 'anthropic', 'ollama', 'gemini', 'bedrock']) {
      expect(classify(type, 400, { message })).toMatchObject(MEANINGS.tooLong);
    }
  });

  const searches = { quotaId: 'SearchGroundingRequestsPerDayPerProject', quotaValue: '500' };
  const noScope = 'You have insufficient permissions for this operation. Missing scopes: api.';
  it.each([
    [
      'openrouter',
      402,
      { message: 'This request requires at least $0.50 in balance for files' },
      'chat',
    ],
    ['gemini', 429, { message: 'Quota exceeded.', details: [{ violations: [searches] }] }, 'chat'],
    [
      'gemini',
      400,
      { status: 'FAILED_PRECONDITION', message: 'The File a1 is not in an ACTIVE state.' },
      'chat',
    ],
    ['openai', 401, { message: `${noScope}model.images.request.` }, 'images'],
  ])(
    'from %s with %i, for what one request uses, rests no model and no key',
    (type, status, error, endpoint) => {
      const { blame, restMs, keyScope } = classify(type, status, error, { endpoint });
      expect([blame, restMs, keyScope]).toEqual([false, undefined, undefined]);
    },
  );

  it.each([
    [401, `${noScope}responses.write.`, 'the responses api', undefined],
    [400, 'Previous response cannot be used for this organization.', 'stored ids', 'stored ids'],
  ])('of %i "%s" has the call made again without %s', (status, message, setting, issuedState) => {
    const call = { endpoint: 'responses', issuedState };
    expect(classify('openai', status, { message }, call).refusedSetting).toBe(setting);
  });

  it("about one of Vertex's models leaves the account's others in service", () => {
    const message = 'Publisher Model is not servable in region us-central1.';
    const failure = classify('vertex', 400, { status: 'FAILED_PRECONDITION', message });
    expect([failure.cause, failure.keyScope]).toEqual(['no such model (400)', undefined]);
  });

  it("on an endpoint that the caller chose costs the model's other callers nothing", () => {
    for (const status of [403, 404]) {
      const { blame, restMs } = classify(
        'openai',
        status,
        { code: 'model_not_found' },
        { endpoint: 'embeddings' },
      );
      expect([blame, restMs]).toEqual([false, undefined]);
    }
  });
});

describe("a provider's headers", () => {
  const inOneMinute = () => new Date(Date.now() + 60_000);

  it('give the wait in milliseconds, in seconds or as a date', () => {
    expect(retryAfterMs({ 'retry-after-ms': '120', 'retry-after': '9' })).toBe(120);
    expect(retryAfterMs({ 'retry-after': '1.5' })).toBe(1500);
    expect(retryAfterMs({ 'retry-after': inOneMinute().toUTCString() })).toBeGreaterThan(50_000);
    expect([retryAfterMs({ 'retry-after': 'soon' }), retryAfterMs({})]).toEqual([
      undefined,
      undefined,
    ]);
  });

  it.each([
    ['499', 0],
    ['5', 20_500],
    ['-1', 0],
  ])('with %s of 500 requests left ask for a pause of %i ms', (remaining, waitMs) => {
    const headers = {
      'x-ratelimit-limit-requests': '500',
      'x-ratelimit-remaining-requests': remaining,
      'x-ratelimit-reset-requests': '0m20.5s',
    };
    expect(quotaWaitMs(headers, VENDORS.openai.quotas)).toBe(waitMs);
  });

  it("read Anthropic's reset as a time", () => {
    const headers = {
      'anthropic-ratelimit-input-tokens-remaining': '0',
      'anthropic-ratelimit-input-tokens-reset': inOneMinute().toISOString(),
    };
    expect(quotaWaitMs(headers, VENDORS.anthropic.quotas)).toBeGreaterThan(50_000);
  });
});
