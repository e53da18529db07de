import { cpSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, it, jest } from '@jest/globals';
import { freePort, startProcess, startRedis, tempDir } from '../support/index.js';
import { inRepo, run, SETUP_TIMEOUT_MS } from './support/commands.js';
import { buildImage, canBuildImages } from './support/image.js';

jest.setTimeout(SETUP_TIMEOUT_MS);

/** npm needs this machine's registry and proxy settings, so it alone gets the whole environment. */
const npmEnv = { ...process.env, npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
const npm = (cwd: string, ...args: string[]) => run('npm', args, { cwd, env: npmEnv });

/** The checkout as a fresh clone would have it, edits included: nothing built, nothing installed. */
const source = tempDir();

beforeAll(async () => {
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  for (const file of (await run('git', listing, { cwd: inRepo('') })).split('\0')) {
    if (file && existsSync(inRepo(file))) cpSync(inRepo(file), join(source, file));
  }
  const git = (...args: string[]) => run('git', args, { cwd: source });
  await git('init');
  await git('add', '--all');
  await git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Copy');
});

async function install(specifier: string) {
  const project = tempDir();
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  await npm(project, 'install', specifier);
  const program = join(project, 'node_modules/.bin/seawall');
  return (args, env) => startProcess(program, args, { cwd: tempDir(), env });
}

/** Runs `seawall dev` on a real Redis, so that the Lua scripts and the console's files are needed too. */
async function expectToWork(start) {
  const [port, opsPort] = [await freePort(), await freePort()];
  const ports = ['--port', String(port), '--ops-port', String(opsPort)];
  const env = { REDIS_URL: (await startRedis()).url };
  const seawall = start(['dev', ...ports], env);
  await seawall.until(async () => (await fetch(`http://127.0.0.1:${port}/health/ready`)).ok);

  const response = await fetch(`http://127.0.0.1:${port}/api/chat`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ message: 'Hello' }),
  });
  expect(await response.json()).toMatchObject({ model: 'gpt', degraded: null });
  const ops = (path: string) => fetch(`http://127.0.0.1:${opsPort}${path}`);
  expect(await (await ops('/')).text()).toContain('Seawall console');
  expect(await (await ops('/metrics')).text()).toContain('\nseawall_redis_up 1');
  expect(await seawall.stop()).toMatchObject({ code: 0 });
}

describe('Seawall outside the checkout', () => {
  it('answers when installed from npm pack', async () => {
    const copy = tempDir();
    cpSync(source, copy, { recursive: true });
    symlinkSync(inRepo('node_modules'), join(copy, 'node_modules'));
    const tarball = (await npm(copy, 'pack', '--silent')).trim().split('\n').at(-1);
    await expectToWork(await install(`${copy}/${tarball}`));
  });

  it('answers when installed from a git URL', async () => {
    await expectToWork(await install(`git+${pathToFileURL(source)}`));
  });

  // It comes after the installs above, which fill the cache that its `npm ci` reads.
  (canBuildImages ? it : it.skip)('answers from the image that the Dockerfile builds', async () => {
    const image = await buildImage(source);
    const inImage = (script) => image.run('node', '--print', script);
    expect(await inImage('process.getuid()')).toBe('1000');
    expect(await inImage('fs.existsSync("node_modules/typescript")')).toBe('false');
    expect(await inImage('fs.readdirSync(".")')).toBe("[ 'dist', 'node_modules', 'package.json' ]");
    await expectToWork(image.start);
  });
});
