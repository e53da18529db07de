import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { statusField } from './support/usage.js';

const INSIDE = 'SEAWALL_BENCH_ISOLATED';
const LOOPBACK_UP = ['sh', '-c', 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', 'sh'];

/**
 * Portkey listens on every interface, so this runs the same command again in a network namespace
 * that has only loopback, and exits with it. It returns inside, or where namespaces are not allowed.
 */
export async function leaveTheNetwork() {
  if (process.env[INSIDE]) return;
  const unshare = [process.getuid() === 0 ? '-n' : '-rn', ...LOOPBACK_UP];
  if (spawnSync('unshare', [...unshare, 'true']).status !== 0) {
    console.error(
      'No network namespace is allowed here, so other machines can reach Portkey during the run.\n' +
        'To leave it out, use --targets seawall,floor.',
    );
    return;
  }
  const env = { ...process.env, [INSIDE]: '1' };
  const inside = spawn('unshare', [...unshare, ...process.argv], { env, stdio: 'inherit' });
  process.on('exit', () => inside.kill());
  const [code] = await once(inside, 'exit');
  process.exit(code ?? 1);
}

/** Pins this process, and so all that it starts, to one core. Gives another, for the gateway. */
export function takeCores() {
  const cores = statusField('self', 'Cpus_allowed_list')
    .split(',')
    .flatMap((range) => {
      const [first, last = first] = range.split('-').map(Number);
      return Array.from({ length: last - first + 1 }, (_, index) => first + index);
    });
  if (cores.length < 2) throw new Error('The benchmark needs two cores.');
  execFileSync('taskset', ['--all-tasks', '--cpu-list', '--pid', `${cores[0]}`, `${process.pid}`]);
  return cores[1];
}
