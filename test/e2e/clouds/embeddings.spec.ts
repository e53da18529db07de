import { expect, it } from '@jest/globals';
import { embeddingOf } from '../../../apps/simulator/src/samples.js';
import { simulated, startGateway, startSimulator } from '../../support/index.js';
import { openAiAt } from '../translation/callers.js';

const MODELS = {
  azure: { type: 'azure', name: 'vectors-eu', base: 'text-embedding-3-small' },
  titan: { type: 'bedrock', name: 'amazon.titan-embed-text-v2:0' },
  cohere: { type: 'bedrock', name: 'cohere.embed-v4:0', price: { input: 1, output: 0 } },
  gemini: { type: 'gemini', name: 'gemini-embedding-2' },
  vertex: { type: 'vertex', name: 'gemini-embedding-2' },
  'vertex-001': { type: 'vertex', name: 'gemini-embedding-001' },
  predicted: { type: 'vertex', name: 'text-embedding-005' },
};
const simulator = await startSimulator();
const gateway = await startGateway({
  ...simulated(
    simulator,
    { ...MODELS, down: { ...MODELS.azure, name: 'vectors-us' }, failing: MODELS.titan },
    { twins: ['down', 'gemini', 'azure'], strangers: ['down', 'gemini'] },
  ),
  retry: { attempts: 1 },
});
const { embeddings } = openAiAt(gateway.url);
const input = Array.from({ length: 130 }, (_, index) => `text ${index}`);

it.each(Object.keys(MODELS))(
  '%s gives a vector for each input, in order, however few a call takes',
  async (model) => {
    const { data, usage } = await embeddings.create({ model, input, dimensions: 256 });
    expect(data.map(({ embedding }) => embedding)).toEqual(
      input.map((text) => [...embeddingOf(text, 256)]),
    );
    expect(usage.prompt_tokens).toBeGreaterThanOrEqual(input.length);
  },
);

it('charges an estimate where the provider reports no usage', async () => {
  const before = await gateway.metric('cost_usd_total');
  const { usage } = await embeddings.create({ model: 'cohere', input });
  expect((await gateway.metric('cost_usd_total')) - before).toBeCloseTo(
    usage.prompt_tokens / 1e6,
    9,
  );
});

it('gives no vectors when one of the calls fails', async () => {
  simulator.script('failing', [{ times: 20 }, { fault: 'server_error', times: 1 }, {}]);
  await expect(embeddings.create({ model: 'failing', input })).rejects.toMatchObject({
    status: 503,
  });
  expect(simulator.calls('failing').length).toBeLessThan(input.length);
});

it('moves to another deployment of the same model, and to no other model', async () => {
  simulator.script('down', { fault: 'server_error' });
  const { response } = await embeddings.create({ model: 'twins', input: 'a' }).withResponse();
  expect(response.headers.get('x-seawall-model')).toBe('azure');
  await expect(embeddings.create({ model: 'strangers', input: 'a' })).rejects.toMatchObject({
    status: 503,
  });
});
