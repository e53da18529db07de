import { appendFileSync, cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transformSync } from '@swc/core';
import { tempDir } from './cleanup.js';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));

/**
 * A copy of the built gateway with more source. Each piece opens with a comment that names its file,
 * and is added to the end of it. Gives the path to run.
 */
export function extendGateway(pieces: string[]): string {
  const copy = tempDir();
  cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true });
  cpSync(join(ROOT, 'package.json'), join(copy, 'package.json'));
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  for (const source of pieces) {
    const [, name] = /^\/\/ (\S+)\.ts\n/.exec(source);
    const path = join(copy, 'dist', `${name}.js`);
    const jsc = { target: 'esnext', parser: { syntax: 'typescript' } };
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, `\n${transformSync(source, { jsc }).code}`);
  }
  return join(copy, 'dist/apps/gateway/src/main.js');
}
