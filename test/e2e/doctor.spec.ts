import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { stringify } from 'yaml';
import {
  CLAUDES_AT_CLOUDS,
  freePort,
  GATEWAY_MAIN,
  simulated,
  startHttpServer,
  startProcess,
  startSimulator,
  tempDir,
} from '../support/index.js';

const simulator = await startSimulator();
const CALLS_THE_TOOL = [{ times: 2 }, { toolCalls: [{ name: 'get_time' }] }];

function startDoctor(config) {
  const path = join(tempDir(), 'seawall.yaml');
  writeFileSync(path, stringify(config));
  return startProcess(process.execPath, [GATEWAY_MAIN, 'doctor', '--config', path]);
}

async function doctor(config) {
  const run = startDoctor(config);
  return { ...(await run.exited), output: run.output() };
}

it('says what it will cost, tries each model three ways, and says what has no fallback', async () => {
  const chats = {
    gpt: 'openai',
    azure: 'azure',
    gemini: 'gemini',
    nova: 'bedrock',
    ...CLAUDES_AT_CLOUDS,
  };
  const vectors = { type: 'openai', name: 'text-embedding-3-small' };
  const routes = { safe: ['gpt', 'azure'], mixed: ['gpt', 'bedrock-claude'] };
  for (const name of Object.keys(chats)) simulator.script(name, CALLS_THE_TOOL);
  const { code, output } = await doctor(simulated(simulator, { ...chats, vectors }, routes));

  expect(output).toMatch(/^This makes up to 19 small requests, which cost at most \$0\.\d+\./);
  for (const name of Object.keys(chats)) {
    expect(output).toMatch(new RegExp(`^${name}( +\\d+ ms){3} +-$`, 'm'));
    expect(simulator.calls(name).map(({ status }) => status)).toEqual([200, 200, 200]);
  }
  expect(output).toMatch(/^vectors( +-){3} +\d+ ms$/m);
  expect(output).toContain('  gpt: no fallback: only gpt works');
  expect(output).toContain('  safe: has a fallback');
  expect(output).toContain(
    '  mixed: no fallback for a forced tool, JSON mode, JSON schemas, images by URL',
  );
  expect(code).toBe(0);
});

it('gives the mend for a wrong key, address or name, and prints no key', async () => {
  const config = simulated(simulator, {
    keys: 'anthropic',
    away: 'openai',
    misnamed: 'bedrock',
    broke: 'gemini',
  });
  config.providers.keys.apiKey = ['right-key-1111', 'wrong-key-2222'];
  config.providers.away.baseUrl = `http://127.0.0.1:${await freePort()}/v1`;
  simulator.script('keys', { apiKey: 'right-key-1111' });
  simulator.script('misnamed', { fault: 'model_not_found' });
  simulator.script('broke', { fault: 'out_of_credit' });
  const { code, output } = await doctor(config);

  expect(output).toMatch(/^keys, key 1 +\d+ ms +\d+ ms +no call/m);
  expect(output).toMatch(/^keys, key 2 +FAILED.*\n.*Check apiKey/m);
  expect(output).toMatch(/^away +FAILED.*\n.*Check baseUrl/m);
  expect(output).toMatch(/^misnamed +FAILED.*\n.*has no model "us.amazon.nova-2-lite-v1:0"/m);
  expect(output).toMatch(/^broke +FAILED.*\n.*out of credit/m);
  expect(output).toContain('  away: no model works');
  expect(output).not.toMatch(/-key-/);
  expect(code).toBe(1);
});

it("offers the nearest of the provider's own names for a misspelt one", async () => {
  const { url } = await startHttpServer(({ method }, response) => {
    const error = { code: 'model_not_found', message: 'The model does not exist.' };
    response.writeHead(method === 'GET' ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(method === 'GET' ? { data: [{ id: 'house-model' }] } : { error }));
  });
  const providers = { own: { type: 'openai', baseUrl: `${url}/v1` } };
  const { output } = await doctor({
    providers,
    routes: { default: { models: ['own/house-modle'] } },
  });
  expect(output).toContain('Did you mean "house-model"?');
});

it('prints each row as it comes, and tries PROVIDER/* with a name that the catalog has', async () => {
  const { providers } = simulated(simulator, { quick: 'anthropic', slow: 'vertex' });
  simulator.script('slow', { fault: 'silence' });
  const run = startDoctor({ providers, routes: { 'claude-*': { models: ['quick/*', 'slow/*'] } } });
  await run.until(
    () => simulator.openCalls('slow') === 1 && /^quick\/claude-\S+ +\d+ ms/m.test(run.output()),
  );
  expect(run.output()).not.toContain('Routes');
});
