// Real Redis deployments beyond one plain server. Each takes a password and TLS, under a certificate
// made on the spot; `env` makes a gateway trust it. The tests' own clients use a second, plain port.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { ensureTool } from '../../scripts/tools.js';
import { makeCertificate } from './certificate.js';
import { onCleanup, tempDir } from './cleanup.js';
import { freePort } from './ports.js';
import { startProcess } from './process.js';
import { startRedis } from './redis.js';
import { waitFor } from './wait.js';

type Tls = Awaited<ReturnType<typeof makeTls>>;
type Node = Awaited<ReturnType<typeof startNode>>;

const HOST = '127.0.0.1';
const PASSWORD = 'data-secret';
const SLOTS = 16_384;

const addressesOf = (nodes: { tlsPort: number }[]) =>
  nodes.map(({ tlsPort }) => `${HOST}:${tlsPort}`);
const hasStandby = async ({ client }: Node) =>
  (await client.info('replication')).includes('state=online');

/** One server, with an ACL user who may do no more than a gateway needs. */
export async function startTlsRedis() {
  const tls = await makeTls();
  const [username, password] = ['gateway', 'user-secret'];
  const rights = ['~*', '&*', '+@all', '-@dangerous', '+info'];
  const { tlsPort } = await startNode(tls, ['--user', username, 'on', `>${password}`, ...rights]);
  return { url: `rediss://${username}:${password}@localhost:${tlsPort}`, password, env: tls.env };
}

/** A primary, its standby and three sentinels. */
export async function startSentinelGroup() {
  const tls = await makeTls();
  const primary = await startNode(tls, []);
  const standby = await startNode(tls, ['--replicaof', HOST, String(primary.tlsPort)]);
  await waitFor(() => hasStandby(primary));

  const [name, password] = ['main', 'sentinel-secret'];
  const lines = [
    `requirepass ${password}`,
    `sentinel monitor ${name} ${HOST} ${primary.tlsPort} 2`,
    `sentinel auth-pass ${name} ${PASSWORD}`,
    `sentinel down-after-milliseconds ${name} 1500`,
    `sentinel failover-timeout ${name} 3000`,
  ];
  const sentinels = await Promise.all([1, 2, 3].map(() => startSentinel(tls, lines, password)));
  for (const { client } of sentinels) {
    const known = async (what: string) =>
      ((await client.call('SENTINEL', what, name)) as []).length;
    await waitFor(async () => (await known('SENTINELS')) === 2 && (await known('REPLICAS')) === 1);
  }

  const sentinel = { name, nodes: addressesOf(sentinels), password };
  return { primary, standby, settings: { sentinel, password: PASSWORD, tls: true }, env: tls.env };
}

/** Three primaries, each holding a third of the slots. */
export async function startCluster() {
  const tls = await makeTls();
  const args = [
    '--cluster-enabled',
    'yes',
    '--tls-cluster',
    'yes',
    '--cluster-node-timeout',
    '5000',
  ];
  const nodes = await Promise.all([1, 2, 3].map(() => startNode(tls, args)));
  const meet = ({ client }: Node) => client.cluster('MEET', HOST, nodes[0].tlsPort);
  const firstSlotOf = (index: number) => Math.floor((SLOTS * index) / nodes.length);

  async function form() {
    for (const [index, node] of nodes.entries()) {
      await node.client.call(
        'CLUSTER',
        'ADDSLOTSRANGE',
        firstSlotOf(index),
        firstSlotOf(index + 1) - 1,
      );
      await meet(node);
    }
    for (const { client } of nodes) {
      await waitFor(async () => (await client.cluster('INFO')).includes('cluster_state:ok'));
    }
  }

  /** Gives a standby to the primary that holds `key`. */
  async function addStandbyFor(key: string) {
    const slot = await nodes[0].client.cluster('KEYSLOT', key);
    const primary = nodes.findLast((_, index) => firstSlotOf(index) <= slot) as Node;
    const primaryId = await primary.client.cluster('MYID');
    const standby = await startNode(tls, args);
    await meet(standby);
    await waitFor(() => standby.client.cluster('REPLICATE', primaryId));
    await waitFor(() => hasStandby(primary));
    for (const { client } of nodes) {
      await waitFor(async () =>
        String(await client.cluster('NODES')).includes(`slave ${primaryId}`),
      );
    }
    return { primary, standby };
  }

  await form();
  const settings = { cluster: { nodes: addressesOf(nodes) }, password: PASSWORD, tls: true };
  return { nodes, form, addStandbyFor, settings, env: tls.env };
}

async function makeTls() {
  const { certificate, key } = await makeCertificate();
  const args = (port: number) => [
    ...['--tls-port', String(port), '--tls-auth-clients', 'no', '--tls-replication', 'yes'],
    ...['--tls-cert-file', certificate, '--tls-key-file', key, '--tls-ca-cert-file', certificate],
  ];
  return { args, env: { NODE_EXTRA_CA_CERTS: certificate } };
}

async function startNode(tls: Tls, more: string[]) {
  const tlsPort = await freePort();
  const args = [
    '--requirepass',
    PASSWORD,
    '--masterauth',
    PASSWORD,
    '--repl-diskless-sync-delay',
    '0',
  ];
  return { ...(await startRedis({ args: [...args, ...tls.args(tlsPort), ...more] })), tlsPort };
}

async function startSentinel(tls: Tls, lines: string[], password: string) {
  const [port, tlsPort, dir] = [await freePort(), await freePort(), tempDir()];
  const file = join(dir, 'sentinel.conf');
  writeFileSync(file, [`port ${port}`, `bind ${HOST}`, `dir ${dir}`, ...lines].join('\n'));
  const args = [file, '--sentinel', ...tls.args(tlsPort)];
  const sentinel = startProcess(await ensureTool('redis-server'), args);
  await sentinel.until(() => sentinel.output().includes('+monitor'));
  const client = new Redis({ host: HOST, port, password });
  onCleanup(() => client.disconnect());
  return { tlsPort, client };
}
