import { existsSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { parseConfig } from '#config';
import { VENDORS } from '#providers';
import { freePort, startHttpServer, startProcess } from '../support/index.js';
import { inRepo, SETUP_TIMEOUT_MS } from './support/commands.js';
import { composeServices } from './support/compose-stack.js';

let services;
const everyService = (field: string) =>
  Object.values(services).flatMap((service) => service[field] ?? []);

beforeAll(async () => {
  services = await composeServices();
}, SETUP_TIMEOUT_MS);

describe('docker-compose.yml', () => {
  it('publishes every port on loopback only', () => {
    const hosts = everyService('ports').map((port) => port.host_ip);
    expect(new Set(hosts)).toEqual(new Set(['127.0.0.1']));
  });

  it('names only files that exist, which Compose itself does not check', () => {
    const mounts = everyService('volumes').filter(({ type }) => type === 'bind');
    const paths = [
      ...mounts.map(({ source }) => source),
      ...everyService('build').map(({ context, dockerfile }) => `${context}/${dockerfile}`),
    ];
    expect(paths).toContain(inRepo('helm/seawall/files/dashboard.json'));
    expect(paths.filter((path) => !existsSync(path))).toEqual([]);
  });

  it('gives a replica all that its config reads, and longer to stop than it drains', () => {
    const { environment, stop_grace_period } = services['gateway-2'];
    const text = readFileSync(inRepo('deploy/gateway/seawall.yaml'), 'utf8');
    const { delayMs, timeoutMs } = parseConfig(text, environment, VENDORS).server.drain;
    const [, minutes, seconds] = /^(\d+)m(\d+)s$/.exec(stop_grace_period) ?? [];
    expect((Number(minutes) * 60 + Number(seconds)) * 1000).toBeGreaterThan(delayMs + timeoutMs);
  });

  it.each([
    [200, 0],
    [503, 1],
  ])('has a health check that turns a %i into the exit code %i', async (status, code) => {
    const { url } = await startHttpServer((_, response) => response.writeHead(status).end());
    const [, program, ...args] = services['gateway-2'].healthcheck.test;
    const here = args.map((arg) => arg.replace('http://127.0.0.1:8080', url));
    expect(await startProcess(program, here).exited).toMatchObject({ code });
  });

  it("starts the simulator with a command that works, and that the guide's switch reaches", async () => {
    const { entrypoint, command } = services.simulator;
    const port = String(await freePort());
    const args = command.map((arg) => ({ '0.0.0.0': '127.0.0.1', '8090': port })[arg] ?? arg);
    const simulator = startProcess(entrypoint[0], [entrypoint[1], ...args], { cwd: inRepo('') });
    const response = await simulator.until(() =>
      fetch(`http://127.0.0.1:${port}/control/providers/openai`, {
        method: 'PUT',
        headers: { 'content-type': 'application/json' },
        body: '{"fault":"overloaded"}',
      }),
    );
    expect(await response.json()).toMatchObject({ script: [{ fault: 'overloaded' }] });
  });
});
