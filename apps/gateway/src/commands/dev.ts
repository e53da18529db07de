import { randomBytes } from 'node:crypto';
import { parseConfig, readConfigFile, type Config, type Override } from '#config';
import type { SimulatorControls } from '#ops';
import { VENDORS } from '#providers';
import { startSimulator } from '#simulator';
import { runGateway, type Addresses } from '../gateway.js';
import {
  clientSetUp,
  configForSimulator,
  configFromEnvironment,
  PROVIDER_TYPES,
  PROVIDER_VARIABLES,
} from './dev-config.js';
import { listenOverride, type ListenOptions } from './listen-options.js';

/** Made up for this run, so that the lines we print work and show none of the user's own keys. */
const adminKey = `admin-${randomBytes(16).toString('hex')}`;
const callerKey = `dev-${randomBytes(16).toString('hex')}`;

export async function dev(options: ListenOptions & { config?: string }): Promise<void> {
  const { config: path } = options;
  const reading = path === undefined ? undefined : await readConfigFile(path);
  const given = reading?.text ?? configFromEnvironment(process.env);
  const { text, simulator } =
    given === undefined ? await simulate() : { text: given, simulator: undefined };
  const override = devOverride(options);
  const config = parseConfig(text, reading?.variables ?? process.env, VENDORS, override);
  const source =
    path && reading ? { path, reading, override, madeUpKeys: [adminKey, callerKey] } : undefined;
  greet(
    config,
    await runGateway(config, { source, simulator, isDev: true }),
    simulator !== undefined,
  );
}

async function simulate(): Promise<{ text: string; simulator: SimulatorControls }> {
  const simulator = await startSimulator();
  return {
    text: configForSimulator(simulator),
    simulator: { ...simulator, providers: PROVIDER_TYPES },
  };
}

function devOverride(options: ListenOptions): Override {
  const listen = listenOverride({ ...options, host: '127.0.0.1' });
  const url = process.env.REDIS_URL?.trim();
  return (original) => {
    const { server, redis, auth = {}, ...file } = listen(original);
    const keys = (auth.keys ?? auth.jwt) && [
      ...(auth.keys ?? []),
      { name: 'seawall-dev', key: callerKey },
    ];
    return {
      ...file,
      server: { ...server, drain: { delay: 0, timeout: 0 } },
      redis: redis ?? (url ? { url } : undefined),
      auth: { ...auth, adminKey: auth.adminKey ?? adminKey, keys },
    };
  };
}

function greet(config: Config, { apiUrl, opsUrl }: Addresses, simulated: boolean): void {
  const { routes, auth, redis } = config;
  const [firstRoute = ''] = routes.keys();
  const model = routes.has('default') ? 'default' : firstRoute.replaceAll('*', 'any');
  const body = JSON.stringify({ model, messages: [{ role: 'user', content: 'Hello' }] }).replaceAll(
    "'",
    "'\\''",
  );
  const key = auth.required ? ` -H 'authorization: Bearer ${callerKey}'` : '';
  const lines = [
    `Seawall is listening on ${apiUrl}, with its state in ${redis ? 'Redis' : 'this process'}.`,
    ...(simulated
      ? [
          `No provider is set, so the simulator plays all four. For real ones set any of ${PROVIDER_VARIABLES.join(', ')}.`,
        ]
      : []),
    '',
    `curl ${apiUrl}/v1/chat/completions${key} -H 'content-type: application/json' -d '${body}'`,
    '',
    ...clientSetUp(config, apiUrl, callerKey).flatMap((setUp) => [...setUp, '']),
    `Console: ${opsUrl}/${auth.adminKey === adminKey ? `#key=${adminKey}` : ' (sign in with auth.adminKey)'}`,
  ];
  console.log(`\n${lines.join('\n')}\n`);
}
