import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { onCleanup } from './cleanup.js';
import { COMPILE_CACHE } from './compile-cache.js';
import { waitFor } from './wait.js';

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface ProcessOptions {
  /** Added to an environment that holds nothing but PATH and Node's compile cache. */
  env?: Record<string, string>;
  cwd?: string;
  onLine?: (line: string) => void;
}

export type TestProcess = ReturnType<typeof startProcess>;

/** Starts a program that is killed, if it still runs, when the test file ends. */
export function startProcess(command: string, args: string[], options: ProcessOptions = {}) {
  const child = spawn(command, args, {
    cwd: options.cwd,
    env: { PATH: process.env.PATH, NODE_COMPILE_CACHE: COMPILE_CACHE, ...options.env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on('line', (line) => {
      lines.push(line);
      options.onLine?.(line);
    });
  }
  child.on('error', (error) => lines.push(error.message));

  let running = true;
  const exited = new Promise<Exit>((resolve) => {
    child.once('close', (code, signal) => {
      running = false;
      resolve({ code, signal });
    });
  });
  const signal = (name: NodeJS.Signals) => void child.kill(name);
  const end = (name: NodeJS.Signals) => {
    signal(name);
    return exited;
  };
  const output = () => lines.join('\n');
  onCleanup(() => end('SIGKILL'));

  return {
    pid: child.pid as number,
    exited,
    /** Everything printed so far, on either stream. */
    output,
    signal,
    stop: () => end('SIGTERM'),
    kill: () => end('SIGKILL'),
    /** Like `waitFor`, but fails at once, with the program's output, if the program ends. */
    async until<T>(condition: () => T | Promise<T>): Promise<NonNullable<T>> {
      const failure = (what: string, cause?: unknown) =>
        new Error(`${command} ${what}:\n${output()}`, { cause });
      const value = await waitFor(() => !running || condition(), {
        timeoutMs: 45_000,
      }).catch((cause) => Promise.reject(failure('never got ready', cause)));
      if (!running) throw failure(`exited with ${child.exitCode ?? child.signalCode}`);
      return value;
    },
  };
}
