// Builds and runs the real Dockerfile with buildah, which needs no engine. The tests pull no image,
// so a stand-in plays the base: this machine's Node, npm and shell, with their libraries.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ensureTool, findOnPath, toolsDir } from '../../../scripts/tools.js';
import { startProcess, tempDir } from '../../support/index.js';
import { run, tempFile } from './commands.js';

/** A chroot needs root, and mounts of its own. */
export const canBuildImages =
  process.getuid?.() === 0 && spawnSync('unshare', ['--mount', 'true']).status === 0;

const IN_CHROOT = '--isolation chroot'.split(' ');
// buildah would otherwise raise these limits, which a container may not.
const LIMITS = '--ulimit nofile=4096:4096 --ulimit nproc=2048:2048'.split(' ');

const npm = async (...args) => (await run('npm', args, { env: process.env })).trim();

export async function buildImage(context: string) {
  const [program, home] = [await ensureTool('buildah'), tempDir()];
  const store = ['--root', join(home, 'root'), '--runroot', join(home, 'run')];
  const global = [...store, '--storage-driver', 'vfs'];
  // It will not start without its network helper, though a chroot sets up no network.
  await ensureTool('netavark');
  const helpers = JSON.stringify([join(toolsDir, 'bin'), dirname(findOnPath('netavark') ?? '/')]);
  const settings = tempFile('containers.conf', `[engine]\nhelper_binaries_dir = ${helpers}`);
  const env = { CONTAINERS_CONF: settings };
  const buildah = async (...args) => (await run(program, [...global, ...args], { env })).trim();
  const policy = tempFile('policy.json', '{"default":[{"type":"insecureAcceptAnything"}]}');
  const local = ['--signature-policy', policy];

  const [, base] = /^FROM (\S+)/m.exec(readFileSync(join(context, 'Dockerfile'), 'utf8'));
  const empty = await buildah('from', ...local, 'scratch');
  await buildah('copy', empty, await standInFiles(), '/');
  await buildah('config', '--env', 'PATH=/usr/local/bin:/usr/bin:/bin', empty);
  await buildah('commit', ...local, '--rm', empty, base);

  const npmrc = tempFile('npmrc', `offline=true\nregistry=${await npm('get', 'registry')}`);
  const mounts = ['-v', `${await npm('get', 'cache')}:/root/.npm`, '-v', `${npmrc}:/root/.npmrc`];
  const options = [...IN_CHROOT, ...LIMITS, ...local, ...mounts, '--pull-never'];
  await buildah('build', ...options, '--tag', 'seawall', context);

  const container = await buildah('from', ...local, ...LIMITS, '--pull-never', 'seawall');
  const { Entrypoint } = JSON.parse(await buildah('inspect', container)).OCIv1.config;
  return {
    run: (...command) => buildah('run', ...IN_CHROOT, container, '--', ...command),
    start(args, given) {
      const variables = Object.entries(given).flatMap((pair) => ['--env', pair.join('=')]);
      const command = [container, '--', ...Entrypoint, ...args];
      const running = startProcess(
        program,
        [...global, 'run', ...IN_CHROOT, ...variables, ...command],
        { env },
      );
      // As an engine does, this signals the entry point, which buildah would not pass on.
      const stop = () => {
        process.kill(innermost(running.pid), 'SIGTERM');
        return running.exited;
      };
      return { ...running, stop };
    },
  };
}

async function standInFiles() {
  const root = tempDir();
  const copy = (from, to = from) =>
    cpSync(from, join(root, to), { recursive: true, dereference: true });
  const programs = { '/usr/local/bin/node': process.execPath, '/bin/sh': '/bin/sh' };
  for (const [path, source] of Object.entries({ ...programs, '/usr/bin/env': '/usr/bin/env' })) {
    copy(source, path);
    for (const [library] of (await run('ldd', [source])).matchAll(/\/\S+/g)) copy(library);
  }
  copy(join(await npm('root', '--global'), 'npm'), '/usr/local/lib/npm');
  symlinkSync('../lib/npm/bin/npm-cli.js', join(root, 'usr/local/bin/npm'));
  for (const folder of ['etc', 'root', 'tmp']) mkdirSync(join(root, folder));
  writeFileSync(
    join(root, 'etc/passwd'),
    'root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/:/bin/sh\n',
  );
  chmodSync(root, 0o755);
  return root;
}

function innermost(pid) {
  const child = spawnSync('pgrep', ['--newest', '--parent', String(pid)]).stdout.toString();
  return child ? innermost(Number(child)) : pid;
}
