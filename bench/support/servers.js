import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ensureTool } from '../../scripts/tools.js';
import { sumMetric } from '../../test/support/metrics.js';
import { freePort } from '../../test/support/ports.js';
import { scratchFile, start } from './processes.js';

const THIS_CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

/** As the Dockerfile sets it. */
export const IMAGE_FLAG = '--max-semi-space-size=16';

/** Targets idle between their turns. Seawall keeps its optimised code through a lull, and this lets the others. */
export const STAY_WARM_FLAG = '--no-memory-reducer';

export async function startRedis(wantedPort, more = []) {
  const port = wantedPort ?? (await freePort());
  const settings = ['--port', port, '--bind', '127.0.0.1', '--save', '', ...more];
  const redis = start('redis', [await ensureTool('redis-server'), ...settings]);
  await redis.until(() => redis.output().includes('Ready to accept connections'));
  return { ...redis, port, url: `redis://127.0.0.1:${port}` };
}

/** The built gateway, logging to a file. `node` is the program and its flags. */
export async function startSeawall(config, options = {}) {
  const { node = [process.execPath], core, checkout = THIS_CHECKOUT } = options;
  const port = options.port ?? (await freePort());
  const main = resolve(checkout, 'dist/apps/gateway/src/main.js');
  const opsPort = await freePort();
  const file = scratchFile('seawall.yaml', JSON.stringify(config, null, 1));
  const serve = ['serve', '--config', file, '--port', port, '--ops-port', opsPort];
  const seawall = start('seawall', [...node, IMAGE_FLAG, main, ...serve], { core });
  const [url, opsUrl] = [port, opsPort].map((number) => `http://127.0.0.1:${number}`);
  const metric = async (name) => sumMetric(await (await fetch(`${opsUrl}/metrics`)).text(), name);
  await seawall.until(() => metric('redis_up'));
  return { ...seawall, port, url, opsUrl, metric };
}
