import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { ensureTool } from '../../../scripts/tools.js';
import { tempDir } from '../../support/index.js';

/** The first run of a test file may have to install its tools. */
export const SETUP_TIMEOUT_MS = 300_000;

export const inRepo = (path: string) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

interface RunOptions {
  cwd?: string;
  /** Added to an environment that holds nothing but PATH. */
  env?: Record<string, string | undefined>;
  input?: string;
}

/** What a program prints. If it fails, the error holds both of its streams. */
export async function run(program: string, args: string[], { cwd, env, input }: RunOptions = {}) {
  const running = promisify(execFile)(program, args, {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    maxBuffer: 64 * 1024 * 1024,
  });
  running.child.stdin?.end(input);
  const { stdout } = await running.catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout;
}

export async function tool(name: string, args: string[], options?: RunOptions) {
  return run(await ensureTool(name), args, options);
}

/** Writes text as it is, and anything else as YAML. */
export function tempFile(name: string, content: unknown): string {
  const path = join(tempDir(), name);
  writeFileSync(path, typeof content === 'string' ? content : stringify(content));
  return path;
}
