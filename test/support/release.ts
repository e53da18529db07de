import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ensureFolder } from '../../scripts/tools.js';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));

/** Builds an earlier commit in the tools folder, once, and gives its main.js. It needs the git history. */
export async function buildRelease(commit: string): Promise<string> {
  const folder = await ensureFolder(`release-${commit}`, (cwd) => {
    mkdirSync(cwd);
    const input = execFileSync('git', ['archive', commit], { cwd: ROOT, maxBuffer: 2 ** 28 });
    execFileSync('tar', ['-x'], { cwd, input });
    execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit'], { cwd, stdio: 'pipe' });
    execFileSync('npm', ['run', 'build'], { cwd });
  });
  return join(folder, 'dist/apps/gateway/src/main.js');
}
