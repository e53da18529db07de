import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Redis } from 'ioredis';
import { ensureTool } from '../../scripts/tools.js';
import { onCleanup, tempDir } from './cleanup.js';
import { freePort } from './ports.js';
import { startProcess } from './process.js';
import { startRedis, type TestRedis } from './redis.js';
import { waitFor } from './wait.js';

const HOST = '127.0.0.1';
const SLOTS = 16_384;

/** A primary, its replica and three sentinels, each kind with a password. */
export async function startSentinelGroup() {
  const [name, password, sentinelPassword] = ['main', 'data-secret', 'sentinel-secret'];
  const args = [
    '--requirepass',
    password,
    '--masterauth',
    password,
    '--repl-diskless-sync-delay',
    '0',
  ];
  const primary = await startRedis({ args });
  const standby = await startRedis({ args: [...args, '--replicaof', HOST, String(primary.port)] });
  await waitFor(async () => (await primary.client.info('replication')).includes('state=online'));

  const settings = [
    `requirepass ${sentinelPassword}`,
    `sentinel monitor ${name} ${HOST} ${primary.port} 2`,
    `sentinel auth-pass ${name} ${password}`,
    `sentinel down-after-milliseconds ${name} 1000`,
    `sentinel failover-timeout ${name} 3000`,
  ];
  const sentinels = await Promise.all(
    [1, 2, 3].map(() => startSentinel(settings, sentinelPassword)),
  );
  for (const { client } of sentinels) {
    const known = async (what: string) =>
      ((await client.call('SENTINEL', what, name)) as []).length;
    await waitFor(async () => (await known('SENTINELS')) === 2 && (await known('REPLICAS')) === 1);
  }

  const nodes = sentinels.map(({ port }) => `${HOST}:${port}`);
  return {
    primary,
    standby,
    settings: { sentinel: { name, nodes, password: sentinelPassword }, password },
  };
}

async function startSentinel(settings: string[], password: string) {
  const [port, dir] = [await freePort(), tempDir()];
  const file = join(dir, 'sentinel.conf');
  writeFileSync(file, [`port ${port}`, `bind ${HOST}`, `dir ${dir}`, ...settings].join('\n'));
  const sentinel = startProcess(await ensureTool('redis-server'), [file, '--sentinel']);
  await sentinel.until(() => sentinel.output().includes('+monitor'));
  const client = new Redis({ host: HOST, port, password });
  onCleanup(() => client.disconnect());
  return { port, client };
}

/** Three primaries with a password, each holding a third of the slots. */
export async function startCluster() {
  const password = 'cluster-secret';
  const args = ['--cluster-enabled', 'yes', '--requirepass', password];
  const nodes = await Promise.all([1, 2, 3].map(() => startRedis({ args })));
  await formCluster(nodes);
  return {
    nodes,
    settings: { cluster: { nodes: nodes.map(({ port }) => `${HOST}:${port}`) }, password },
  };
}

/** Joins empty cluster nodes together. */
export async function formCluster(nodes: TestRedis[]) {
  const firstSlotOf = (index: number) => Math.floor((SLOTS * index) / nodes.length);
  for (const [index, { client }] of nodes.entries()) {
    await client.call('CLUSTER', 'ADDSLOTSRANGE', firstSlotOf(index), firstSlotOf(index + 1) - 1);
    await client.cluster('MEET', HOST, nodes[0].port);
  }
  for (const { client } of nodes) {
    await waitFor(async () => (await client.cluster('INFO')).includes('cluster_state:ok'));
  }
}

/** A Redis that takes TLS, under a certificate of its own making, and a named user. */
export async function startTlsRedis() {
  const dir = tempDir();
  const [certificate, key] = [join(dir, 'redis.crt'), join(dir, 'redis.key')];
  await promisify(execFile)('openssl', [
    ...'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost'.split(' '),
    ...['-addext', 'subjectAltName=DNS:localhost', '-keyout', key, '-out', certificate],
  ]);
  const [port, password] = [await freePort(), 'tls-secret'];
  await startRedis({
    args: [
      ...['--tls-port', String(port), '--tls-auth-clients', 'no'],
      ...['--tls-cert-file', certificate, '--tls-key-file', key, '--requirepass', 'unused'],
      ...['--user', 'gateway', 'on', `>${password}`, '~*', '&*', '+@all', '-@dangerous', '+info'],
    ],
  });
  return { port, password, certificate, url: `rediss://gateway:${password}@localhost:${port}` };
}
