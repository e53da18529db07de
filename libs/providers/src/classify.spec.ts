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
    ['ollama', 400, 'tiny does not support tools', 'unsupported'],
  ])('from %s with %i is classified (%#)', (type, status, error, meaning) => {
    const failure = classify(type, status, error);
    expect(failure).toMatchObject(MEANINGS[meaning]);
    expect(failure.restMs).toBe(MEANINGS[meaning].restMs);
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
