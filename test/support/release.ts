import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));

/** Builds an earlier commit under `.tools`, once, and gives its main.js. It needs the git history. */
export function buildRelease(commit: string): string {
  const cwd = join(ROOT, '.tools', `release-${commit}`);
  if (!existsSync(join(cwd, 'built'))) {
    mkdirSync(cwd, { recursive: true });
    const input = execFileSync('git', ['archive', commit], { cwd: ROOT, maxBuffer: 2 ** 28 });
    execFileSync('tar', ['-x'], { cwd, input });
    execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], {
      cwd,
      stdio: 'pipe',
    });
    execFileSync('npm', ['run', 'build'], { cwd });
    writeFileSync(join(cwd, 'built'), '');
  }
  return join(cwd, 'dist/apps/gateway/src/main.js');
}
