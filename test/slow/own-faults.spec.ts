// What goes wrong in the gateway itself must not be blamed on a provider, and must not stop it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  freePort,
  GATEWAY_MAIN,
  helloFrom,
  onCleanup,
  pairs,
  readReply,
  startGateway,
  startRedis,
  startSimulator,
  tempDir,
  times,
  waitFor,
} from '../support/index.js';
import { startProxy } from '../support/proxy.js';
import { statusOf, tally } from '../support/traffic.js';

let simulator, redis;

beforeAll(async () => {
  [simulator, redis] = await Promise.all([startSimulator(), startRedis()]);
});

const configOf = (name, a) => ({
  ...pairs(simulator, { [name]: { a: { breaker: { minimumCalls: 2 }, ...a } } }),
  redis: { url: redis.url, prefix: name, timeout: '3s' },
  auth: { adminKey: 'admin-key' },
  retry: { attempts: 1 },
});
const reportOn = async (gateway) => (await (await gateway.admin('/admin/breakers')).json())[0];
const errorsOf = (gateway) =>
  waitFor(() => gateway.logs.find(({ msg }) => msg === 'unexpected error'));

describe('a provider behind a proxy', () => {
  function start(name, proxy) {
    const config = configOf(name, { limits: { concurrency: 1 } });
    const provider = config.providers[`${name}-a`];
    provider.baseUrl = provider.baseUrl.replace('127.0.0.1', 'provider.localhost');
    return startGateway(config, { env: { HTTP_PROXY: proxy } });
  }

  it('is reached though HTTP_PROXY has no scheme', async () => {
    const proxy = await startProxy();
    const gateway = await start('bare', proxy.url.replace('http://', ''));
    expect((await readReply(await gateway.chat({ model: 'bare' }))).text).toBe(helloFrom('bare-a'));
    expect(proxy.targets).toHaveLength(1);
  });

  it('is replaced when sending throws, with its slot freed and no blame', async () => {
    const gateway = await start('throws', 'http://[');
    for (const stream of [true, false, true]) {
      expect(await readReply(await gateway.chat({ model: 'throws', stream }))).toMatchObject({
        model: 'throws-b',
        reason: 'api_error',
      });
      await waitFor(async () => (await redis.client.keys('throws:*concurrency*')).length === 0);
    }
    expect(await reportOn(gateway)).toMatchObject({ state: 'closed', failedCalls: 0 });
    expect(await errorsOf(gateway)).toMatchObject({
      model: 'throws-a',
      code: 'ERR_INVALID_URL',
      cause: expect.stringContaining("the gateway's fault"),
    });
  });
});

describe('an exception while an answer is read', () => {
  let gateway;
  beforeAll(async () => {
    // A bug of our own, planted in the built gateway.
    const bug = join(tempDir(), 'bug.mjs');
    const builder = new URL(
      '../../../libs/protocol/src/answer-builder.js',
      pathToFileURL(GATEWAY_MAIN),
    );
    writeFileSync(
      bug,
      `const { prototype } = (await import('${builder}')).AnswerBuilder;
      const { add } = prototype;
      prototype.add = function (event) {
        if (event.text?.includes('boom')) throw new TypeError('a secret prompt');
        add.call(this, event);
      };`,
    );
    gateway = await startGateway(configOf('bug'), { env: { NODE_OPTIONS: `--import ${bug}` } });
  });

  it.each([true, false])(
    'moves the request on, and is logged as ours (stream: %s)',
    async (stream) => {
      simulator.script('bug-a', { chunks: ['boom'] });
      expect((await readReply(await gateway.chat({ model: 'bug', stream }))).text).toBe(
        helloFrom('bug-b'),
      );
      expect(await errorsOf(gateway)).toMatchObject({
        error: 'TypeError',
        stack: expect.arrayContaining([expect.stringContaining('bug.mjs')]),
      });
      expect(await reportOn(gateway)).toMatchObject({ state: 'closed', failedCalls: 0 });
      expect(gateway.output()).not.toContain('a secret prompt');
    },
  );

  it('ends in an error a stream that has begun', async () => {
    simulator.script('bug-a', { chunks: ['fine ', 'boom'], chunkDelayMs: 500 });
    expect(await readReply(await gateway.chat({ model: 'bug', stream: true }))).toMatchObject({
      text: 'fine ',
      finish: undefined,
      error: { code: 'internal' },
    });
  });
});

describe('as a process', () => {
  /** With its standard output at a file descriptor, under a shell's `ulimit`. */
  async function serve(config, { stdout = 'ignore', files = 1024 }) {
    const [port, opsPort, path] = [
      await freePort(),
      await freePort(),
      join(tempDir(), 'seawall.yaml'),
    ];
    writeFileSync(
      path,
      JSON.stringify({ ...config, server: { port, opsPort, drain: { delay: '0s' } } }),
    );
    const command = [
      `ulimit -n ${files}; exec "$@"`,
      'sh',
      process.execPath,
      GATEWAY_MAIN,
      'serve',
      '--config',
      path,
    ];
    const child = spawn('/bin/sh', ['-c', ...command], {
      env: {},
      stdio: ['ignore', stdout, 'ignore'],
    });
    onCleanup(() => child.kill('SIGKILL'));
    await waitFor(async () => (await fetch(`http://127.0.0.1:${opsPort}/health`)).ok, {
      timeoutMs: 45_000,
    });
    const body = JSON.stringify({
      model: Object.keys(config.routes).at(-1),
      messages: [{ role: 'user', content: 'hi' }],
    });
    const chat = () =>
      statusOf(fetch(`http://127.0.0.1:${port}/v1/chat/completions`, { method: 'POST', body }));
    return { child, port, body, chat };
  }

  const unreadPipe = () => {
    const path = join(tempDir(), 'pipe');
    execFileSync('mkfifo', [path]);
    return openSync(path, constants.O_RDWR);
  };

  it.each([
    ...(existsSync('/dev/full') ? [['on a full disk', () => openSync('/dev/full', 'w')]] : []),
    ['a pipe that nobody reads', unreadPipe],
    ['a pipe whose reader has gone', () => 'pipe'],
  ])('serves and leaves with its log %s', async (_, open) => {
    const stdout = open();
    const { child, chat } = await serve(configOf('log'), { stdout });
    child.stdout?.destroy();
    for (let round = 0; round < 10; round++) expect(await tally(40, chat)).toEqual({ 200: 40 });
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([0, null]);
    if (stdout !== 'pipe') closeSync(stdout);
  });

  it("leaves the fleet's breaker closed when it runs out of file descriptors", async () => {
    const config = configOf('files');
    const [other, { port, body }] = await Promise.all([
      startGateway(config),
      serve(config, { files: 300 }),
    ]);
    const sockets = times(400, () => connect(port, '127.0.0.1').on('error', () => undefined));
    onCleanup(() => sockets.forEach((socket) => socket.destroy()));
    // Node closes those that it has no descriptor for.
    await waitFor(() => sockets.some(({ destroyed }) => destroyed));
    const replies = sockets.slice(0, 12).map(async (socket) => {
      socket.write(
        `POST /v1/chat/completions HTTP/1.1\r\nhost: localhost\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
      );
      return String(await once(socket, 'data')).slice(9, 12);
    });
    expect(await Promise.all(replies)).toEqual(times(12, () => '503'));
    expect(await reportOn(other)).toMatchObject({ state: 'closed', failedCalls: 0 });
    expect((await readReply(await other.chat({ model: 'files' }))).model).toBe('files-a');
  });
});
