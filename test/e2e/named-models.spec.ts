// Routes that need no model entries: PROVIDER/NAME and PROVIDER/*.
import { afterEach, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import {
  codeBlocks,
  helloFrom,
  readReply,
  simulated,
  startGateway,
  startSimulator,
  waitFor,
} from '../support/index.js';
import { ask, CALLERS } from './translation/callers.js';

const simulator = await startSimulator();
const TYPES = ['anthropic', 'bedrock', 'vertex', 'openai', 'gemini', 'azure'];
const { providers } = simulated(simulator, Object.fromEntries(TYPES.map((type) => [type, type])));
const gateway = await startGateway({
  providers,
  models: {
    eu: { provider: 'azure', name: 'prod-eu', base: 'gpt-6.2-sol' },
    'openai/own': { provider: 'openai', name: 'gpt-5.4-mini' },
  },
  routes: {
    default: { models: ['openai/gpt-6.2-sol', 'anthropic/claude-sonnet-5-6'] },
    'claude-*': { models: ['anthropic/*', 'bedrock/*', 'vertex/*', 'openai/gpt-6.2-sol'] },
    'gemini-*': { models: ['gemini/*'] },
    own: { models: ['openai/own'] },
    eu: { models: ['eu'] },
    '*': { models: ['bedrock/*'] },
  },
  retry: { attempts: 1 },
  auth: {
    adminKey: 'admin-key',
    keys: [
      { name: 'free', key: 'free-key' },
      { name: 'capped', key: 'capped-key', limits: { spend: '5/day' } },
      { name: 'narrow', key: 'narrow-key', routes: ['gemini-*', 'own'] },
    ],
  },
});
afterEach(() => simulator.heal());

const as = (name) => ({ authorization: `Bearer ${name}-key` });
const chat = async (model, key = 'free', fields = {}) =>
  readReply(await gateway.chat({ model, ...fields }, as(key)));
const lastCall = (name) => simulator.calls(name).at(-1);
const listed = async (key) =>
  (await (await fetch(`${gateway.url}/v1/models`, { headers: as(key) })).json()).data.map(
    ({ id }) => id,
  );

async function dollarsFor(model) {
  const before = await gateway.metric('cost_usd_total');
  await chat(model);
  return Number(((await gateway.metric('cost_usd_total')) - before).toFixed(6));
}

describe('PROVIDER/NAME', () => {
  it('is a model, unless one is declared under that id', async () => {
    expect((await chat('default')).model).toBe('openai/gpt-6.2-sol');
    await chat('own');
    expect(
      simulator
        .calls('openai')
        .slice(-2)
        .map(({ body }) => body.model),
    ).toEqual(['gpt-6.2-sol', 'gpt-5.4-mini']);
  });

  it('costs what a deployment with that base does', async () => {
    for (const name of ['openai', 'azure']) {
      simulator.script(name, { usage: { input: 1000, output: 1000 } });
    }
    const dollars = await dollarsFor('default');
    expect(dollars).toBeGreaterThan(0);
    expect([await dollarsFor('eu'), lastCall('azure').body.model]).toEqual([dollars, 'prod-eu']);
  });
});

it('charges a tenth more for Claude within one region', async () => {
  const usage = { input: 1000, output: 1000 };
  simulator.script('bedrock', { usage });
  const [anywhere, regional] = [
    await dollarsFor('global.anthropic.claude-sonnet-5-6'),
    await dollarsFor('us.anthropic.claude-sonnet-5-6'),
  ];
  expect([anywhere, regional]).toEqual([0.012, 0.0132]);
});

describe('PROVIDER/*', () => {
  it("is the caller's model, under each cloud's id for it", async () => {
    for (const name of ['anthropic', 'bedrock']) simulator.script(name, { fault: 'server_error' });
    expect(await chat('claude-haiku-4-5')).toMatchObject({
      status: 200,
      model: 'vertex/claude-haiku-4-5',
    });
    expect(lastCall('anthropic').body.model).toBe('claude-haiku-4-5');
    expect(lastCall('bedrock').path).toBe(
      '/model/global.anthropic.claude-haiku-4-5-20251001-v1%3A0/invoke',
    );
    expect(decodeURIComponent(lastCall('vertex').path)).toMatch(
      /\/claude-haiku-4-5@20251001:rawPredict$/,
    );
  });

  it.each(['a/../../b', 'a?key=1#b', 'a%2Fb', 'a b;c', 'a\\b', 'ünï:x'])(
    'puts %s into a URL as one segment',
    async (name) => {
      await chat(name);
      await chat(`gemini-${name}`);
      expect(lastCall('bedrock').path).toBe(`/model/${encodeURIComponent(name)}/converse`);
      expect(lastCall('gemini').path).toBe(
        `/v1beta/models/gemini-${encodeURIComponent(name)}:generateContent`,
      );
    },
  );

  it.each(['..', '.', 'a\r\nb', '*', 'x'.repeat(300), '\ud800'])(
    'takes no impossible name (%#)',
    async (name) => {
      const before = simulator.status('bedrock').calls;
      expect([(await chat(name)).status, simulator.status('bedrock').calls]).toEqual([404, before]);
    },
  );

  it('keeps breakers and labels bounded, and rests nothing, however many names are made up', async () => {
    const size = async () => [
      (await (await gateway.admin('/admin/breakers')).json()).length,
      // Node's own metrics come and go with its handles.
      (await gateway.metrics()).match(/^seawall_/gm).length,
    ];
    simulator.script('gemini', { fault: 'model_not_found' });
    expect((await chat('gemini-made-up')).status).toBe(404);
    await size();
    const before = await size();
    for (let index = 0; index < 40; index++) await chat(`gemini-made-up-${index}`);
    expect(await size()).toEqual(before);
    await waitFor(() => gateway.logs.find(({ asked }) => asked === 'gemini-made-up-39'));

    simulator.heal();
    for (const name of ['gemini-3.8-flash', 'gemini-unreleased']) {
      expect((await chat(name)).status).toBe(200);
    }
  });

  it('keeps a retired model from resting its siblings', async () => {
    simulator.script('gemini', [{ fault: 'model_not_found' }, {}]);
    await chat('gemini-3.5-flash');
    expect((await chat('gemini-3.8-flash')).status).toBe(200);
  });

  it('refuses a name with no price where a budget applies, or leaves it to a model that has one', async () => {
    expect(await chat('gemini-unreleased', 'capped')).toMatchObject({
      status: 400,
      error: { message: expect.stringMatching(/budget.*no price/) },
    });
    expect((await chat('gemini-3.8-flash', 'capped')).status).toBe(200);
    expect((await chat('claude-unreleased', 'capped')).model).toBe('openai/gpt-6.2-sol');
  });
});

it('/v1/models lists what a caller can name', async () => {
  const [all, narrow] = [await listed('free'), await listed('narrow')];
  expect(all).toEqual(expect.arrayContaining(['default', 'claude-sonnet-5-6', 'gemini-3.8-flash']));
  expect(all.filter((id) => id.includes('*'))).toEqual([]);
  expect(narrow.filter((id) => !id.startsWith('gemini-'))).toEqual(['own']);
  for (const id of narrow.slice(0, 5)) {
    expect([id, (await chat(id, 'narrow')).status]).not.toEqual([id, 404]);
  }
});

it("the manual's config answers each API from Vertex, with Anthropic and Bedrock down", async () => {
  const config = parse(codeBlocks('docs/clouds.md', 'yaml')[0]);
  for (const [id, provider] of Object.entries(config.providers)) {
    Object.assign(provider, { baseUrl: simulator.baseUrl(provider.type, id), apiKey: 'simulated' });
  }
  const { url } = await startGateway(config);
  for (const name of ['anthropic', 'bedrock']) simulator.script(name, { fault: 'overloaded' });
  for (const caller of CALLERS) {
    expect((await ask(url, caller, { model: 'claude-sonnet-5-6', stream: true })).text).toBe(
      helloFrom('vertex'),
    );
  }
});
