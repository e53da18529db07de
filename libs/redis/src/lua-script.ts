import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { LuaScript } from './fleet.js';

/** Joins the files in order, so that scripts can share a prelude: Redis's Lua has no `require`. */
export function loadScript(...files: URL[]): LuaScript {
  const source = files.map((file) => readFileSync(file, 'utf8')).join('\n');
  return { source, sha: hash('sha1', source) };
}
