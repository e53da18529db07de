import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Document, parseDocument } from 'yaml';
import { tempDir } from './cleanup.js';
import { sumMetric } from './metrics.js';
import { startProcess } from './process.js';

export const GATEWAY_MAIN = fileURLToPath(
  new URL('../../dist/apps/gateway/src/main.js', import.meta.url),
);

/** The end-to-end tier starts the same code from a bundle, which is quicker. */
const MAIN = process.env.GATEWAY_BUNDLE ?? GATEWAY_MAIN;

/** A config as an object or as YAML. */
export type ConfigSource = object | string;
export type LogLine = ReturnType<typeof JSON.parse>;
export type TestGateway = Awaited<ReturnType<typeof startGateway>>;
type Headers = Record<string, string>;

export interface GatewayOptions {
  env?: Record<string, string>;
  /** More arguments for `seawall serve`. They come last, so `--port` here wins. */
  args?: string[];
  /** Another build's main.js. */
  main?: string;
}

/** Runs the built gateway on free ports. It is killed when the test file ends. */
export async function startGateway(
  config: ConfigSource,
  { env, args = [], main = MAIN }: GatewayOptions = {},
) {
  const configPath = join(tempDir(), 'seawall.yaml');
  let document = writeConfig(configPath, config);

  /** The JSON lines logged so far. */
  const logs: LogLine[] = [];
  const serve = ['serve', '--config', configPath, '--port', '0', '--ops-port', '0', ...args];
  const gateway = startProcess(process.execPath, [main, ...serve], {
    env,
    onLine: (line) => line.startsWith('{"') && line.endsWith('}') && logs.push(JSON.parse(line)),
  });
  const listening = await gateway.until(() => logs.find((line) => line.msg === 'listening'));
  const url = `http://127.0.0.1:${listening.port}`;
  const opsUrl = `http://127.0.0.1:${listening.opsPort}`;

  /** Sends an object as JSON, and a string as it is. */
  const post = (path: string, body: unknown, headers?: Headers, signal?: AbortSignal) =>
    fetch(url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
      signal,
    });
  const metrics = async () => (await fetch(`${opsUrl}/metrics`)).text();
  const reloads = () => logs.filter((line) => line.msg === 'config reloaded').length;

  return {
    ...gateway,
    url,
    opsUrl,
    logs,
    configPath,
    post,
    /** A chat completion. Unless `body` says otherwise, it says "hi" on the route `default`. */
    chat: (body?: object, headers?: Headers, signal?: AbortSignal) =>
      post(
        '/v1/chat/completions',
        { model: 'default', messages: [{ role: 'user', content: 'hi' }], ...body },
        headers,
        signal,
      ),
    metrics,
    metric: async (name: string, labels?: Record<string, string>) =>
      sumMetric(await metrics(), name, labels),
    /** Calls the ops port with the config's admin key, as in `admin('/admin/breakers')`. */
    admin: (path: string, init: RequestInit & { headers?: Headers } = {}) =>
      fetch(opsUrl + path, {
        ...init,
        headers: { authorization: `Bearer ${adminKeyIn(document, env)}`, ...init.headers },
      }),
    /** Replaces the config, and waits until it is in force. */
    async reload(next: ConfigSource) {
      const before = reloads();
      document = writeConfig(configPath, next);
      gateway.signal('SIGHUP');
      await gateway.until(() => reloads() > before);
    },
  };
}

/** Several replicas of one config. Give it a `redis` for them to share state. */
export function startFleet(size: number, config: ConfigSource, options?: GatewayOptions) {
  return Promise.all(Array.from({ length: size }, () => startGateway(config, options)));
}

/** Writes the file in one step, with no drain delay unless the config sets one. */
function writeConfig(path: string, config: ConfigSource): Document {
  const document =
    typeof config === 'string'
      ? parseDocument(config)
      : new Document(config, { aliasDuplicateObjects: false });
  const delay = ['server', 'drain', 'delay'];
  if (!document.hasIn(delay)) document.setIn(delay, '0s');
  writeFileSync(`${path}.new`, document.toString());
  renameSync(`${path}.new`, path);
  return document;
}

function adminKeyIn(document: Document, env: GatewayOptions['env'] = {}): string {
  const key = document.getIn(['auth', 'adminKey']) as string | undefined;
  if (!key) throw new Error('The admin API needs auth.adminKey in the config.');
  return key.replace(/\${(\w+)}/g, (_, name) => env[name] ?? '');
}
