import { expect, it } from '@jest/globals';
import { ANSWER, CLIENTS, prepareJob } from './clients.js';
import { KEY, startStage } from './stage.js';

const OPUS = { type: 'anthropic', price: { input: 4, output: 20 }, maxOutput: 128_000 };

it.each([{ spend: '3/day' }, { spend: '1/day' }, { tokens: '100000/min' }])(
  'Claude Code finishes through a cut under %j',
  async (limits) => {
    const stage = await startStage(OPUS, 'openai', { limits });
    const job = prepareJob(CLIENTS['claude code']);
    stage.simulator.script('first', [
      job.model,
      { ...job.model, fault: 'cut', inside: 'text' },
      job.model,
    ]);
    stage.simulator.script('backup', job.model);
    const seen = stage.watch();
    expect(await job.run(stage.url, KEY)).toMatchObject({
      code: 0,
      output: expect.stringContaining(ANSWER),
    });
    const { requests, first } = await seen(3);
    expect(requests.map(({ status, error }) => error ?? status)).toEqual([200, 200, 200]);
    for (const { body } of first) expect(body.max_tokens).toBeGreaterThanOrEqual(8192);
  },
);

it.each(Object.keys(CLIENTS))('%s stops at a spent budget, and says why', async (name) => {
  const client = CLIENTS[name];
  const model = { type: client.vendor, price: { input: 4, output: 1 } };
  const stage = await startStage(model, model, { limits: { spend: '2/day' } });
  const job = prepareJob(client);
  // Gemini CLI would stop by itself at a count past its model's window.
  stage.simulator.script('first', { ...job.model, usage: { input: 499_750, output: 0 } });
  const { code, output } = await job.run(stage.url, KEY);
  // Codex has its own words for this code, and shows none of ours.
  const reason = name.startsWith('codex')
    ? /Quota exceeded/
    : /\$[\d.]+ of \$2, and it may need \$/;
  expect({ code, output }).toEqual({ code: 1, output: expect.stringMatching(reason) });
});
