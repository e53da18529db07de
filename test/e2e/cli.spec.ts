import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import { stringify } from 'yaml';
import { parseConfig } from '#config';
import { VENDORS } from '#providers';
import { configFromEnvironment } from '../../apps/gateway/src/commands/dev-config.js';
import { listenOverride } from '../../apps/gateway/src/commands/listen-options.js';
import {
  codeBlocks,
  GATEWAY_MAIN,
  helloFrom,
  simulated,
  startHttpServer,
  startProcess,
  startRedis,
  startSimulator,
  tempDir,
} from '../support/index.js';

const MINIMAL =
  'providers: { o: { type: ollama } }\nmodels: { m: { provider: o, name: m } }\nroutes: { default: { models: [m] } }\n';

function fileWith(content) {
  const path = join(tempDir(), 'seawall.yaml');
  writeFileSync(path, content);
  return path;
}

const seawall = (args, env) => startProcess(process.execPath, [GATEWAY_MAIN, ...args], { env });
const shell = async (line) =>
  (await promisify(execFile)('sh', ['-c', line], { env: { PATH: process.env.PATH } })).stdout;

async function run(...args) {
  const command = seawall(args);
  return { ...(await command.exited), output: command.output() };
}

async function startDev(args = [], env) {
  const dev = seawall(['dev', '--port', '0', '--ops-port', '0', ...args], env);
  const [, opsUrl, adminKey] = await dev.until(() =>
    dev.output().match(/Console: (\S+)\/#key=(\S+)/),
  );
  const [curl, url] = dev.output().match(/^curl (http:\/\/[^/]+).*/m);
  const answer = JSON.parse(await shell(curl)).choices[0].message.content;
  return { ...dev, url, opsUrl, adminKey, answer };
}

it('npm run demo prints what the README shows', async () => {
  const demo = startProcess(process.execPath, ['examples/outage/main.js']);
  expect(await demo.exited).toMatchObject({ code: 0 });
  expect(`${demo.output()}\n`).toBe(codeBlocks('README.md', 'text')[0]);
});

describe('seawall dev', () => {
  it("with nothing set runs the simulator, says so, and answers its own curl line and the manual's", async () => {
    const dev = await startDev();
    expect(dev.output()).toMatch(/the simulator plays all four/);
    expect(dev.answer).toBe(helloFrom('openai'));

    const commands = ['README.md', 'docs/api.md']
      .flatMap((page) => codeBlocks(page, 'sh'))
      .filter((block) => block.startsWith('curl'));
    expect(commands.length).toBeGreaterThan(1);
    for (const command of commands) {
      expect(await shell(command.replaceAll('http://127.0.0.1:8080', dev.url))).toContain(
        'simulated',
      );
    }
    for (const page of ['README.md', 'docs/gemini-api.md']) {
      const [program] = codeBlocks(page, 'js');
      const client = startProcess(process.execPath, [
        '--input-type=module',
        '-e',
        program.replace('http://127.0.0.1:8080', dev.url),
      ]);
      await client.exited;
      expect(client.output()).toBe(helloFrom('openai'));
    }

    const breakers = await fetch(`${dev.opsUrl}/admin/breakers`, {
      headers: { authorization: `Bearer ${dev.adminKey}` },
    });
    expect((await breakers.json()).map(({ model }) => model)).toEqual([
      'gpt',
      'claude',
      'qwen',
      'local',
    ]);
    expect(await dev.stop()).toEqual({ code: 0, signal: null });
  });

  it("takes Gemini's and Bedrock's keys from the environment", () => {
    // No request is made, since these providers have their real addresses.
    const env = {
      GEMINI_API_KEY: 'made-up',
      AWS_BEARER_TOKEN_BEDROCK: 'made-up',
      AWS_REGION: 'eu-west-1',
    };
    const { routes } = parseConfig(
      configFromEnvironment(env),
      env,
      VENDORS,
      listenOverride({ host: '127.0.0.1' }),
    );
    expect(routes.get('default').candidates.map(({ model }) => model)).toMatchObject([
      { name: 'gemini-3.8-flash', provider: { type: 'gemini', apiKey: 'made-up' } },
      {
        name: 'global.anthropic.claude-sonnet-5-6',
        provider: { apiKey: 'made-up', settings: { region: 'eu-west-1' } },
      },
    ]);
  });

  it('takes its providers and its Redis from the environment', async () => {
    const [simulator, redis] = await Promise.all([startSimulator(), startRedis()]);
    const dev = await startDev([], {
      OLLAMA_BASE_URL: simulator.baseUrl('ollama', 'mine'),
      OLLAMA_MODEL: 'tiny',
      REDIS_URL: redis.url,
    });
    expect([dev.answer, simulator.calls('mine')[0].body.model]).toEqual([
      helloFrom('mine'),
      'tiny',
    ]);
    expect(dev.output()).not.toMatch(/simulator plays/);
    expect(await redis.client.keys('seawall:v1:*')).not.toEqual([]);
  });

  it("keeps a config on loopback, and prints a working line without the user's keys", async () => {
    const config = {
      ...simulated(await startSimulator(), { own: 'qwen' }),
      server: { host: '0.0.0.0' },
      auth: { keys: [{ name: 'a', key: 'users-secret' }] },
    };
    const dev = await startDev(['--config', fileWith(stringify(config))]);
    expect(dev.answer).toBe(helloFrom('own'));
    await dev.until(() => dev.output().includes('"host":"127.0.0.1"'));
    expect(dev.output()).not.toContain('users-secret');
  });
});

describe('seawall check', () => {
  it('passes a good file, saved on Windows too', async () => {
    expect(
      await run('check', '--config', fileWith(`\ufeff${MINIMAL.replaceAll('\n', '\r\n')}`)),
    ).toMatchObject({ code: 0, output: expect.stringContaining('is valid') });
  });

  it.each([
    [
      `${MINIMAL}retry: { atempts: 2 }`,
      /seawall\.yaml: line 4: retry\.atempts: Unknown key\. Did you mean "attempts"\?$/,
    ],
    [Buffer.from(`\ufeff${MINIMAL}`, 'utf16le'), /Save it as UTF-8\.$/],
  ])('fails on a bad one, and says why (%#)', async (content, cause) => {
    expect(await run('check', '--config', fileWith(content))).toMatchObject({
      code: 1,
      output: expect.stringMatching(cause),
    });
  });
});

describe('seawall serve', () => {
  it('needs a config', async () => {
    expect(await run('serve')).toMatchObject({
      code: 1,
      output: expect.stringContaining('--config'),
    });
  });

  it('says so when its port is taken', async () => {
    const { port } = new URL((await startHttpServer()).url);
    const failed = await run(
      'serve',
      '--config',
      fileWith(MINIMAL),
      '--port',
      port,
      '--ops-port',
      '0',
    );
    expect(failed).toMatchObject({ code: 1, output: expect.stringMatching(/EADDRINUSE.*--port/) });
  });
});

it("prints a config for LiteLLM's, as an editor saves it, which `check` then takes", async () => {
  const entry = '{ model_name: m, litellm_params: { model: ollama/llama3.2, seed: 1 } }';
  const theirs = fileWith(`\ufeffmodel_list:\r\n  - ${entry}\r\n`);
  const ours = fileWith(
    await shell(`"${process.execPath}" "${GATEWAY_MAIN}" import litellm "${theirs}"`),
  );
  expect(await run('check', '--config', ours)).toMatchObject({ code: 0 });
});

it('makes a key in `dev`, which has no Redis and requires none', async () => {
  const { url, opsUrl, adminKey } = await startDev();
  const asAdmin = { headers: { authorization: `Bearer ${adminKey}` } };
  const made = await fetch(`${opsUrl}/admin/keys`, {
    ...asAdmin,
    method: 'POST',
    body: '{"name":"mine"}',
  });
  const { key } = await made.json();
  const nameOf = async (sent) =>
    (await (await fetch(`${url}/api/me`, { headers: { 'x-api-key': sent } })).json()).key;
  expect([await nameOf(key), await nameOf('placeholder')]).toEqual(['mine', null]);
  await fetch(`${opsUrl}/admin/keys/mine`, { ...asAdmin, method: 'DELETE' });
  expect(await nameOf(key)).toBeUndefined();
});
