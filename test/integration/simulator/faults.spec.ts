import { describe, expect, it } from '@jest/globals';
import { waitFor } from '../../support/index.js';
import { APIS, provider, simulator } from './clients.js';

const chunks = ['ebb', 'flow', 'neap', 'spring'];
const FINISHED = /"finish_reason":"stop"|response\.completed|"stop_reason":"end_turn"|"done":true/;

/** What arrives until the reply ends, breaks, or has shown `enough`. */
async function receive(response, enough?) {
  let text = '';
  try {
    for await (const part of response.body.pipeThrough(new TextDecoderStream())) {
      text += part;
      if (enough && text.includes(enough)) return { text, end: 'left' };
    }
    return { text, end: 'clean' };
  } catch {
    return { text, end: 'broken' };
  }
}

const said = (text) => chunks.filter((chunk) => text.includes(`"${chunk}"`));

describe('errors', () => {
  it.each([
    [
      'rate_limit',
      [429, /rate_limit_exceeded/],
      [429, /insufficient_quota/],
      [429, /rate_limit_error/],
      [429, /many/],
    ],
    ['server_error', [500, /server_error/], [500, /internal/], [500, /api_error/], [500, /runner/]],
    [
      'overloaded',
      [503, /overloaded/],
      [503, /unavailable/],
      [529, /overloaded_error/],
      [503, /busy/],
    ],
    [
      'bad_request',
      [400, /invalid_request/],
      [400, /invalid_param/],
      [400, /invalid_request/],
      [400, /invalid/],
    ],
    [
      'context_too_long',
      [400, /context_length_exceeded/],
      [400, /Range of input/],
      [400, /too long/],
      [400, /exceeds/],
    ],
    [
      'out_of_credit',
      [429, /insufficient_quota/],
      [400, /Arrearage/],
      [400, /credit balance/],
      [402, /payment/],
    ],
    [
      'wrong_key',
      [401, /invalid_api_key/],
      [401, /invalid_api_key/],
      [401, /authentication/],
      [401, /unauthorized/],
    ],
    [
      'model_not_found',
      [404, /model_not_found/],
      [404, /model_not_found/],
      [404, /not_found_error/],
      [404, /not found/],
    ],
    ['html_page', [502, /^<html>/], [502, /^<html>/], [502, /^<html>/], [502, /^<html>/]],
    [
      'content_filter',
      [200, /"content_filter"/],
      [400, /data_inspection/],
      [200, /"refusal"/],
      [200, /cannot help/],
    ],
  ])("reports %s in each provider's words", async (fault, ...expected) => {
    const at = provider({ fault });
    for (const [index, api] of ['chat', 'qwen', 'messages', 'ollama'].entries()) {
      const response = await at.ask(api);
      const [status, words] = expected[index];
      expect([response.status, await response.text()]).toEqual([
        status,
        expect.stringMatching(words),
      ]);
    }
  });

  it('reports a long context inside the 200 of a Responses stream', async () => {
    const response = await provider({ contextWindow: 1 }).ask('responses', { stream: true });
    expect(response.status).toBe(200);
    expect(await response.text()).toMatch(/response\.created[^]*event: error[^]*context_length/);
  });

  it('accepts only the scripted key, in either header', async () => {
    const at = provider({ apiKey: 'right' });
    const status = async (headers) => (await at.ask('messages', {}, { headers })).status;
    expect(await status({ 'x-api-key': 'right' })).toBe(200);
    expect(await status({ authorization: 'Bearer right' })).toBe(200);
    expect(await status({ authorization: 'Bearer wrong' })).toBe(401);
  });
});

describe.each(Object.keys(APIS))('a %s stream', (api) => {
  const play = async (behaviour) =>
    receive(await provider({ chunks, ...behaviour }).ask(api, { stream: true }));

  it.each([
    ['cut', 'broken'],
    ['no_finish', 'clean'],
    ['error_in_200', 'clean'],
  ])('stops unfinished at %s, with a %s end', async (fault, end) => {
    const reply = await play({ fault, afterChunks: 3 });
    expect([said(reply.text), reply.end]).toEqual([chunks.slice(0, 3), end]);
    expect(reply.text).not.toMatch(FINISHED);
    expect(/overloaded|busy|unavailable/i.test(reply.text)).toBe(fault === 'error_in_200');
  });

  it('has no body when cut after the headers', async () => {
    expect(await play({ fault: 'cut_after_headers' })).toEqual({ text: '', end: 'broken' });
  });

  it('goes on to its finish after a garbled chunk', async () => {
    const { text } = await play({ fault: 'garbled', afterChunks: 1 });
    expect(said(text)).toEqual(['ebb', 'neap', 'spring']);
    expect(text).toContain('garbled');
    expect(text).toMatch(FINISHED);
  });

  it('finishes without its end marker', async () => {
    const { text } = await play({ fault: 'no_end_marker' });
    expect(text).toMatch(FINISHED);
    expect(text).not.toMatch(/\[DONE]|message_stop|"eval_duration":\d+}\n/);
  });

  it('stalls until the client leaves, and records that it left', async () => {
    const at = provider({ chunks, fault: 'stall' });
    const { text } = await receive(await at.ask(api, { stream: true }), 'flow');
    expect(said(text)).toEqual(['ebb', 'flow']);
    await waitFor(() => simulator.openCalls(at.name) === 0);
    expect(at.calls()).toMatchObject([{ closedEarly: true, fault: 'stall' }]);
  });
});

describe('an unstreamed reply', () => {
  it.each([
    ['cut_after_headers', 'broken'],
    ['cut', 'broken'],
    ['no_finish', 'clean'],
    ['garbled', 'clean'],
  ])('is not JSON after %s, and has a %s end', async (fault, end) => {
    const at = provider({ fault });
    const reply = await receive(await at.ask('chat'));
    expect(reply.end).toBe(end);
    expect(() => JSON.parse(reply.text)).toThrow();
    await waitFor(() => at.calls()[0].endedAt);
    expect(at.calls()[0].closedEarly).toBe(false);
  });

  it('holds the chosen error inside a 200', async () => {
    const response = await provider({ fault: 'error_in_200', error: 'out_of_credit' }).ask('chat');
    expect(response.status).toBe(200);
    expect(await response.json()).toMatchObject({ error: { code: 'insufficient_quota' } });
  });

  it('is a reset connection', async () => {
    await expect(provider({ fault: 'reset' }).ask('chat')).rejects.toMatchObject({
      cause: { code: 'ECONNRESET' },
    });
  });

  it.each(['silence', 'late_first_token'])('never starts during %s', async (fault) => {
    const at = provider({ fault });
    const leave = new AbortController();
    const reply = at.ask('chat', {}, { signal: leave.signal }).catch(() => 'left');
    await waitFor(() => simulator.openCalls(at.name) === 1);
    leave.abort();
    expect(await reply).toBe('left');
    await waitFor(() => at.calls()[0].closedEarly);
    expect(at.calls()[0].status).toBeUndefined();
  });
});
