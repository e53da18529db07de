// Where a cloud differs from the maker's own API.
import { describe, expect, it } from '@jest/globals';
import { CLAUDES_AT_CLOUDS, readEvents } from '../../support/index.js';
import { anthropicAt, PATHS, SMALLEST } from '../translation/callers.js';
import { startStage } from '../vendors/stage.js';

const { simulator, gateway, watching } = await startStage({ ...CLAUDES_AT_CLOUDS, azure: 'azure' });

const send = (model, fields, headers) =>
  watching(model, () =>
    gateway.post(PATHS.anthropic, { ...SMALLEST.anthropic, model, ...fields }, headers),
  );

describe.each(Object.keys(CLAUDES_AT_CLOUDS))('%s', (model) => {
  it('gets only the betas and members that it takes, and the rest are named', async () => {
    const known = 'context-management-2025-06-27';
    const headers = { 'anthropic-beta': `${known},prompt-caching-scope-2026-01-05` };
    const { result, calls, sent } = await send(model, { service_tier: 'auto' }, headers);
    expect([result.status, calls.length]).toEqual([200, 1]);
    expect(result.headers.get('x-seawall-dropped')).toBe('service_tier, anthropic-beta');
    expect(String(sent.anthropic_beta ?? calls[0].headers['anthropic-beta'])).toBe(known);
  });

  it('gets a translation once it has refused a member that it does not know yet', async () => {
    const { result, calls } = await send(model, { newer_member: true });
    expect(calls.map(({ status }) => status)).toEqual([400, 200]);
    expect(result.headers.get('x-seawall-dropped')).toBe('newer_member');
  });
});

it('has Vertex count tokens, and does not ask Bedrock', async () => {
  const { messages } = SMALLEST.anthropic;
  const count = (model) =>
    watching(model, () => anthropicAt(gateway.url).messages.countTokens({ model, messages }));
  simulator.script('vertex-claude', { usage: { input: 77 } });
  expect((await count('vertex-claude')).result.input_tokens).toBe(77);
  const { result, calls } = await count('bedrock-claude');
  expect([result.input_tokens > 0, calls]).toEqual([true, []]);
});

it("puts Azure's verdict on the prompt in a chunk that has a choice", async () => {
  const [{ data }] = await readEvents(await gateway.chat({ model: 'azure', stream: true }));
  expect(data).toMatchObject({
    choices: [{ delta: { role: 'assistant' } }],
    prompt_filter_results: [{ prompt_index: 0 }],
  });
});
