import { existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { tempDir } from '../../support/index.js';
import type { Cluster } from './kubernetes.js';

/**
 * Does a kubelet's work for a pod's first container: gathers its environment, expands its arguments
 * and fills its volumes. Only what a host cannot offer is changed: each mount path becomes a
 * temporary folder, and each Service address in `services` a loopback one.
 */
export async function prepareContainer(cluster: Cluster, pod, services: Record<string, string>) {
  const [container] = pod.containers;
  const folders = Object.fromEntries(
    (container.volumeMounts ?? []).map(({ mountPath }) => [mountPath, tempDir()]),
  );
  const onHost = (text: string) =>
    Object.entries({ ...services, ...folders }).reduce(
      (result, [inCluster, local]) => result.replaceAll(inCluster, local),
      text,
    );

  const variables = Object.entries(await environment(cluster, container));
  const env = Object.fromEntries(variables.map(([name, value]) => [name, onHost(value)]));
  const args: string[] = [...(container.command ?? []), ...container.args].map((arg) =>
    onHost(arg.replace(/\$\((\w+)\)/g, (reference, name) => env[name] ?? reference)),
  );

  async function syncVolumes() {
    for (const { name, mountPath } of container.volumeMounts ?? []) {
      const source = pod.volumes?.find((volume) => volume.name === name)?.configMap;
      if (source) project((await cluster.get('configmap', source.name)).data, folders[mountPath]);
    }
  }
  await syncVolumes();
  return { args, env, syncVolumes };
}

export async function readSecret(cluster: Cluster, name: string): Promise<Record<string, string>> {
  const entries = Object.entries<string>((await cluster.get('secret', name)).data ?? {});
  return Object.fromEntries(entries.map(([key, value]) => [key, atob(value)]));
}

async function environment(cluster: Cluster, { envFrom = [], env = [] }) {
  const variables: Record<string, string> = {};
  for (const { secretRef } of envFrom) {
    Object.assign(variables, await readSecret(cluster, secretRef.name));
  }
  for (const { name, value, valueFrom } of env) {
    const source = valueFrom?.secretKeyRef;
    variables[name] = source ? (await readSecret(cluster, source.name))[source.key] : value;
  }
  return variables;
}

/** A ConfigMap's files are links through `..data`, and an update swaps that one link. */
function project(files: Record<string, string>, folder: string) {
  const version = join(folder, `..${Date.now()}`);
  mkdirSync(version);
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(version, name), text);
    const link = join(folder, name);
    if (!existsSync(link)) symlinkSync(join('..data', name), link);
  }
  symlinkSync(basename(version), join(folder, '..data_tmp'));
  renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
}
