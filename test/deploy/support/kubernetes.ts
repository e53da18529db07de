import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { ensureTool } from '../../../scripts/tools.js';
import { freePort, startProcess, tempDir } from '../../support/index.js';
import { tempFile, tool } from './commands.js';

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** A real API server with no nodes: it validates and stores objects, but runs no pod. */
export async function startCluster(namespace: string) {
  const home = tempDir();
  const [port, token] = [await freePort(), randomUUID()];
  const server = `https://127.0.0.1:${port}`;
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const signingKey = tempFile('sa.key', privateKey.export({ type: 'pkcs1', format: 'pem' }));
  const apiServer = startProcess(await ensureTool('kube-apiserver'), [
    `--etcd-servers=${await startEtcd()}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    `--cert-dir=${home}`,
    `--token-auth-file=${tempFile('tokens.csv', `${token},admin,1,system:masters\n`)}`,
    '--authorization-mode=RBAC',
    `--service-account-key-file=${signingKey}`,
    `--service-account-signing-key-file=${signingKey}`,
    `--service-account-issuer=${server}`,
    '--service-cluster-ip-range=10.0.0.0/24',
  ]);

  const cluster = { server, 'certificate-authority': join(home, 'apiserver.crt') };
  const env = {
    HOME: home,
    KUBECONFIG: tempFile('kubeconfig', {
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
      'current-context': 'test',
    }),
  };
  const kubectl = (args: string[], input?: string) => tool('kubectl', args, { env, input });
  await apiServer.until(() => kubectl(['get', '--raw', '/readyz']));

  return {
    kubectl,
    helm: (args: string[]) => tool('helm', args, { env }),
    get: async (...what: string[]) => JSON.parse(await kubectl(['get', ...what, '-o', 'json'])),
    create: (object: object, ...flags: string[]) =>
      kubectl(['create', '-f', '-', ...flags], JSON.stringify(object)),
  };
}

async function startEtcd(): Promise<string> {
  const url = `http://127.0.0.1:${await freePort()}`;
  const etcd = startProcess(await ensureTool('etcd'), [
    `--data-dir=${tempDir()}`,
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=http://127.0.0.1:${await freePort()}`,
  ]);
  await etcd.until(async () => (await fetch(`${url}/health`)).ok);
  return url;
}

/** Lets the server store one of the Prometheus Operator's kinds. It checks none of their fields. */
export function operatorKind(kind: string) {
  const [group, plural] = ['monitoring.coreos.com', `${kind.toLowerCase()}s`];
  const openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}
