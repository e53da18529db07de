import { readFileSync } from 'node:fs';
import { ensureTool } from '../../../scripts/tools.js';
import { freePort, startGateway, startProcess, startRedis } from '../../support/index.js';
import { startSimulator } from '../../support/simulator.js';
import { inRepo, tempFile, tool } from './commands.js';

export const CALLER = { authorization: 'Bearer local-api-key' };

/** The Compose file as Compose reads it, without whatever a developer keeps in .env. */
export async function composeServices() {
  const args = ['--env-file', '/dev/null', 'config', '--no-env-resolution', '--format', 'json'];
  return JSON.parse(await tool('docker-compose', args, { cwd: inRepo('') })).services;
}

/** The stack's Redis, simulator and gateway config, as processes on loopback. */
export async function startStack() {
  const [services, redis, simulator] = await Promise.all([
    composeServices(),
    startRedis(),
    startSimulator(),
  ]);
  const config = readFileSync(inRepo('deploy/gateway/seawall.yaml'), 'utf8');
  const addresses = { REDIS_URL: redis.url, SIMULATOR_URL: simulator.url };
  const env = { ...services['gateway-1'].environment, ...addresses };
  const startReplica = (port = 0) => startGateway(config, { env, args: ['--port', String(port)] });
  return { simulator, startReplica };
}

/** HAProxy with the stack's config, in which only the addresses are changed. Gives its URL. */
export async function startBalancer(replicaPorts: number[]): Promise<string> {
  const address = `127.0.0.1:${await freePort()}`;
  const servers = replicaPorts.map((port) => `  server replica-${port} 127.0.0.1:${port}\n`);
  const config = readFileSync(inRepo('deploy/haproxy.cfg'), 'utf8')
    .replace('bind :8080', `bind ${address}`)
    .replace(/^resolvers .*\n.*\n/m, '')
    .replace(/(^ {2}server .*\n)+/m, servers.join(''));
  const args = ['-db', '-f', tempFile('haproxy.cfg', config)];
  const haproxy = startProcess(await ensureTool('haproxy'), args);
  await haproxy.until(async () => (await fetch(`http://${address}/health/ready`)).ok);
  return `http://${address}`;
}
