import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  readEvents,
  readReply,
  simulated,
  startGateway,
  startSimulator,
  streamedText,
  waitFor,
} from '../support/index.js';
import { bearer } from '../support/traffic.js';

let simulator, gateway, base;

beforeAll(async () => {
  simulator = await startSimulator();
  base = {
    ...simulated(simulator, { a: 'openai', b: 'anthropic', held: 'qwen' }, { default: ['a'] }),
    auth: {
      adminKey: 'admin-key',
      keys: [{ name: 'app', key: 'old-key', limits: { requests: '100/day' } }],
    },
  };
  gateway = await startGateway(base);
});

const modelFor = async (key = 'old-key') =>
  (await readReply(await gateway.chat({}, bearer(key)))).model;
const routedTo = (model) => ({ ...base, routes: { ...base.routes, default: { models: [model] } } });
const linesSaying = (msg) => gateway.logs.filter((line) => line.msg === msg);

describe('a changed config', () => {
  it('applies routes, prompts, keys, limits and prices, and leaves running requests and state alone', async () => {
    await gateway.admin('/admin/breakers/held/open', { method: 'POST' });
    simulator.script('a', { chunks: ['still ', 'going ', 'strong'], chunkDelayMs: 500, times: 1 });
    const running = await gateway.chat({ stream: true }, bearer('old-key'));

    const next = simulated(
      simulator,
      { c: { type: 'openai', price: { input: 1000 } }, held: 'qwen' },
      { default: ['c'] },
    );
    const keys = [{ name: 'app', key: 'new-key', limits: { requests: '50/day' } }];
    await gateway.reload({
      ...next,
      auth: { ...base.auth, keys },
      prompts: { greet: 'Hi {name}' },
    });

    simulator.script('c', { usage: { input: 1000 } });
    const response = await gateway.post(
      '/api/chat',
      { prompt: 'greet', variables: { name: 'Ann' } },
      bearer('new-key'),
    );
    expect(await response.json()).toMatchObject({ model: 'c', remainingRequests: 48 });
    expect(response.headers.get('x-seawall-cost')).toBe('1');
    expect((await gateway.chat({}, bearer('old-key'))).status).toBe(401);
    expect(streamedText(await readEvents(running))).toBe('still going strong');
    expect(await (await gateway.admin('/admin/breakers')).json()).toMatchObject([
      { model: 'c' },
      { model: 'held', state: 'forced_open' },
    ]);
    await gateway.reload(base);
  });

  it('is noticed without a signal, also behind the symlinks of a ConfigMap', async () => {
    const folder = dirname(gateway.configPath);
    const publish = (version, model) => {
      mkdirSync(join(folder, version));
      writeFileSync(join(folder, version, 'config'), JSON.stringify(routedTo(model)));
      symlinkSync(version, join(folder, '..data_tmp'));
      renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
    };
    const reloads = linesSaying('config reloaded').length;
    publish('..v1', 'b');
    symlinkSync('..data/config', join(folder, 'link'));
    renameSync(join(folder, 'link'), gateway.configPath);
    await waitFor(() => linesSaying('config reloaded').length === reloads + 1);
    expect(await modelFor()).toBe('b');

    publish('..v2', 'a');
    await waitFor(() => linesSaying('config reloaded').length === reloads + 2);
    expect(await modelFor()).toBe('a');
    await gateway.reload(base);
  });

  it.each([
    [
      'has a mistake',
      () => writeFileSync(gateway.configPath, JSON.stringify(routedTo('nobody'))),
      /routes\.default\.models\[0\]/,
    ],
    ['is empty', () => writeFileSync(gateway.configPath, ''), /The file is empty/],
    ['is gone', () => rmSync(gateway.configPath), /no such file/],
  ])('is logged, counted and ignored when it %s', async (_, change, problem) => {
    const before = linesSaying('config ignored').length;
    change();
    const line = await waitFor(() => linesSaying('config ignored')[before]);
    expect(line.problems.join()).toMatch(problem);
    expect(await gateway.metric('seawall_config_reloads_total', { result: 'failure' })).toBe(
      before + 1,
    );
    expect(await modelFor()).toBe('a');
  });

  it('says which settings need a restart, and applies the rest', async () => {
    await gateway.reload({
      ...routedTo('b'),
      server: { keepAlive: '1m' },
      redis: { url: 'redis://127.0.0.1:1' },
    });
    expect(linesSaying('these settings need a restart').at(-1).settings).toEqual([
      'server.keepAlive',
      'redis',
    ]);
    expect(await modelFor()).toBe('b');
  });
});
