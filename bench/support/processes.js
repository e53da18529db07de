import { spawn } from 'node:child_process';
import { mkdtempSync, openSync, closeSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitFor } from '../../test/support/wait.js';

const running = new Set();
let scratch;
let files = 0;

process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
  if (scratch) rmSync(scratch, { recursive: true, force: true });
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

/** Writes a new file that is removed when this process exits, and gives its path. */
export function scratchFile(name, content = '') {
  scratch ??= mkdtempSync(join(tmpdir(), 'seawall-bench-'));
  const path = join(scratch, `${++files}-${name}`);
  writeFileSync(path, content);
  return path;
}

/** Starts a program with a clean environment and its output in a file. It dies with this process. */
export function start(name, argv, { core, env } = {}) {
  const logPath = scratchFile(`${name}.log`);
  const log = openSync(logPath, 'a');
  const [command, ...args] = core === undefined ? argv : ['taskset', '-c', core, ...argv];
  const child = spawn(command, args.map(String), {
    cwd: scratch,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  running.add(child);
  const exited = new Promise((resolve) => child.once('exit', resolve));
  void exited.then(() => running.delete(child));

  const output = () => readFileSync(logPath, 'utf8');
  const alive = () => running.has(child);
  const failure = (what) => new Error(`${name} ${what}:\n${output().slice(-2000)}`);
  return {
    pid: child.pid,
    logPath,
    output,
    alive,
    /** Resolves to the exit code. */
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
    async succeeded() {
      if ((await exited) !== 0) throw failure('failed');
    },
    async until(condition, expectedSeconds = 0) {
      const timeoutMs = (expectedSeconds + 120) * 1000;
      await waitFor(() => !alive() || condition(), { timeoutMs, what: name });
      if (!alive()) throw failure('exited');
    },
  };
}

/** Runs a command's `main`, which says whether all went well, and exits. */
export async function runAndExit(main) {
  try {
    process.exit((await main()) ? 0 : 1);
  } catch (error) {
    console.error(error.message, error.cause ?? '');
    process.exit(1);
  }
}
