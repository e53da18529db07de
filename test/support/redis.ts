import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Redis } from 'ioredis';
import { ensureTool, findOnPath } from '../../scripts/tools.js';
import { onCleanup, tempDir } from './cleanup.js';
import { freePort } from './ports.js';
import { startProcess } from './process.js';
import { waitFor } from './wait.js';

export interface RedisOptions {
  /** More arguments for redis-server, such as `['--requirepass', 'secret']`. */
  args?: string[];
  port?: number;
}

interface Server {
  signal(name: NodeJS.Signals): unknown;
  kill(): Promise<unknown>;
}

export type TestRedis = Awaited<ReturnType<typeof startRedis>>;

const PROGRAM = process.env.REDIS_PROGRAM ?? 'redis-server';
const READY = /Ready to accept connections/i;
const docker = (...args: string[]) => promisify(execFile)('docker', args, { timeout: 10_000 });

/** Starts a real Redis that saves nothing to disk. It is stopped when the test file ends. */
export async function startRedis({ args = [], port: wantedPort }: RedisOptions = {}) {
  const port = wantedPort ?? (await freePort());
  // Extra arguments may name this machine's files and ports, which a container would not see.
  const inDocker =
    args.length === 0 &&
    !process.env.REDIS_PROGRAM &&
    !findOnPath(PROGRAM) &&
    (await dockerAnswers());
  const launch = () => (inDocker ? launchContainer(port) : launchProcess(port, args));
  let server = await launch();

  const password = args.includes('--requirepass')
    ? args[args.indexOf('--requirepass') + 1]
    : undefined;
  const client = new Redis({ host: '127.0.0.1', port, password, retryStrategy: () => 50 });
  // Tests kill the server on purpose. A command that fails for it still rejects.
  client.on('error', () => undefined);

  const stop = async () => {
    client.disconnect();
    await server.kill();
  };
  onCleanup(stop);

  return {
    url: `redis://${password ? `:${encodeURIComponent(password)}@` : ''}127.0.0.1:${port}`,
    port,
    client,
    /** Keeps the connections open but answers nothing, until `thaw`. */
    freeze: async () => void (await server.signal('SIGSTOP')),
    thaw: async () => void (await server.signal('SIGCONT')),
    kill: async () => void (await server.kill()),
    /** Brings the server back, empty, on the same port. Kills it first if it runs. */
    async restart() {
      await server.kill();
      server = await launch();
      await waitFor(() => client.ping());
    },
    stop,
  };
}

async function launchProcess(port: number, args: string[]): Promise<Server> {
  const settings = ['--port', String(port), '--bind', '127.0.0.1', '--save', ''];
  const server = startProcess(await ensureTool(PROGRAM), [...settings, ...args], {
    cwd: tempDir(),
  });
  await server.until(() => READY.test(server.output()));
  return server;
}

async function launchContainer(port: number): Promise<Server> {
  const { GenericContainer, Wait } = await import('testcontainers');
  const container = await new GenericContainer('redis:8-alpine')
    .withCommand(['redis-server', '--save', ''])
    .withExposedPorts({ container: 6379, host: port })
    .withWaitStrategy(Wait.forLogMessage(READY))
    .start();
  return {
    signal: (name) => docker('kill', '--signal', name, container.getId()),
    kill: () => container.stop({ timeout: 0 }),
  };
}

function dockerAnswers(): Promise<boolean> {
  return docker('info').then(
    () => true,
    () => false,
  );
}
