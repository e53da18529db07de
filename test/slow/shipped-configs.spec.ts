import { beforeAll, describe, expect, it } from '@jest/globals';
import { helloFrom, startSimulator } from '../support/index.js';
import { KEY, SHIPPED, startShipped } from '../support/shipped-configs.js';
import { ONE_ROUND, TOOL_LOOPS } from '../support/tool-loop.js';

let simulator;
beforeAll(async () => void (simulator = await startSimulator()));

const start = (name, config) => startShipped(simulator, name, config);

describe.each(Object.entries(SHIPPED))('the config of %s', (name, config) => {
  it.concurrent(
    'finishes a streamed tool loop through each SDK, at each model that thinks',
    async () => {
      const gateway = await start(name, config);
      for (const provider of ['openai', 'anthropic'].filter((id) => config.providers[id])) {
        simulator.script(`${name}-${provider}`, { ...ONE_ROUND, thinkingMs: 100 });
        const answers = await Promise.all(
          Object.values(TOOL_LOOPS).map((loop) => loop(gateway.url, KEY)),
        );
        expect(answers).toEqual(
          answers.map(() => `${helloFrom(`${name}-${provider}`)} The tools said: 42 shipped`),
        );
        simulator.script(`${name}-${provider}`, { fault: 'wrong_key' });
      }
      await gateway.stop();
    },
  );
});

it('learns once that a model takes tools only on Responses, and still passes plain chat through', async () => {
  const models = { ...SHIPPED.chart.models, gpt: { provider: 'openai', name: 'deployment' } };
  const gateway = await start('learning', { ...SHIPPED.chart, models });
  simulator.script('learning-openai', { ...ONE_ROUND, deploymentOf: 'gpt-6.2-sol' });
  await TOOL_LOOPS.chat(gateway.url, KEY);
  await gateway.chat({ stream: true }, { authorization: `Bearer ${KEY}` });
  expect(
    simulator.calls('learning-openai').map(({ path, refusal }) => [path, refusal?.slice(0, 14)]),
  ).toEqual([
    ['/v1/chat/completions', 'Function tools'],
    ['/v1/responses', undefined],
    ['/v1/responses', undefined],
    ['/v1/chat/completions', undefined],
  ]);
});
