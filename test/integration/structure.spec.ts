// The rules that docs/architecture.md gives for the code's layout.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from '@jest/globals';
import { readProjectFile } from '../support/index.js';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));

describe('the lint rule on vendor names', () => {
  const CASES = [
    ['libs/failover/src/retry.ts', "export const slow = type === 'qwen';", 1],
    ['libs/config/src/values.ts', 'export const isOpenAi = true, OLLAMA_PORT = 1;', 2],
    ['libs/protocol/src/chat/chat.call.ts', 'export const name = /^qwen3/;', 1],
    ['libs/providers/src/vendors/qwen/qwen.vendor.ts', "export const type = 'anthropic';", 1],
    ['apps/gateway/src/main.ts', 'export const key = `ANTHROPIC_${1}`;', 1],
    ['libs/failover/src/retry.ts', '// Qwen does so.\nexport const philanthropic = 1;', 0],
    [
      'libs/providers/src/vendors/qwen/qwen.vendor.ts',
      "import '../openai/compatible.js'; export const qwen = 1;",
      0,
    ],
    ['libs/protocol/src/anthropic/anthropic.call.ts', "export const name = 'anthropic';", 0],
    ['libs/catalog/src/traits.ts', "export const seller = 'openai';", 0],
  ];

  it("is in the project's config, and finds a name only where it does not belong", () => {
    // In a process of its own, since ESLint loads its config in a way that Jest does not allow.
    const script = `
      import { ESLint } from 'eslint';
      const eslint = new ESLint({
        ruleFilter: ({ ruleId }) => ruleId === 'seawall/vendor-names',
        overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
      });
      const counts = [];
      for (const [filePath, code] of ${JSON.stringify(CASES)}) {
        const [{ messages }] = await eslint.lintText(code, { filePath });
        counts.push(messages.filter(({ messageId }) => messageId === 'named').length);
      }
      console.log(JSON.stringify(counts));`;
    const output = execFileSync(process.execPath, ['--input-type=module', '-e', script], {
      cwd: ROOT,
    });
    expect(JSON.parse(output)).toEqual(CASES.map(([, , count]) => count));
  });
});

describe('imports', () => {
  /** The first cycle among `files`, as the files on it. */
  function findCycle(files, importsOf) {
    const cleared = new Set();
    const from = (file, path) => {
      if (path.includes(file)) return path.slice(path.indexOf(file));
      if (cleared.has(file)) return undefined;
      for (const next of importsOf(file)) {
        const cycle = from(next, [...path, file]);
        if (cycle) return cycle;
      }
      cleared.add(file);
    };
    return files.map((file) => from(file, [])).find(Boolean);
  }

  const sourcesIn = (folder) =>
    readdirSync(ROOT + folder, { recursive: true })
      .filter((name) => /(?<!\.spec)\.tsx?$/.test(name))
      .map((name) => posix.join(folder, name));
  const importsBy = (pattern) => (file) =>
    [...readProjectFile(file).matchAll(pattern)]
      .map(([, path]) => posix.join(posix.dirname(file), `${path}.ts`))
      .map((path) => (existsSync(ROOT + path) ? path : `${path}x`));

  it('are searched by a check that finds a cycle', () => {
    const graph = { a: ['b'], b: ['c'], c: ['b'] };
    expect(findCycle(['a'], (file) => graph[file])).toEqual(['b', 'c']);
  });

  it('form no cycle at run time', () => {
    const files = [...sourcesIn('libs'), ...sourcesIn('apps')];
    const importsOf = importsBy(/^(?:import|export) (?!type )[^;]*? from '(\.[^']*)\.js';/gm);
    expect(files.flatMap(importsOf).length).toBeGreaterThan(300);
    expect(findCycle(files, importsOf)).toBeUndefined();
  });

  it('form none in the failover loop, even of types', () => {
    const importsOf = importsBy(/ from '(\.[^']*)\.js';/g);
    expect(findCycle(sourcesIn('libs/failover'), importsOf)).toBeUndefined();
  });
});
