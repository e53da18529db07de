import { execFileSync } from 'node:child_process';
import { beforeAll, expect, it } from '@jest/globals';
import { codeBlocks, GATEWAY_MAIN, helloFrom, startProcess } from '../support/index.js';
import { prepareHome } from './clients.js';

const PAGE = 'docs/agents.md';
let printed, url;

beforeAll(async () => {
  const args = [GATEWAY_MAIN, 'dev', '--port', '0', '--ops-port', '0'];
  const dev = startProcess(process.execPath, args);
  await dev.until(() => dev.output().includes('Console:'));
  printed = dev.output();
  [, url] = printed.match(/^curl (http:\/\/[^/]+)/m);
});

function runAtHome(command, text) {
  const { home, run } = prepareHome();
  // Codex works only in a repository.
  execFileSync('git', ['init', '--quiet', home]);
  return run([...command, text.replaceAll('http://127.0.0.1:8080', url)], home);
}

const greetedBy = (vendor) => ({ code: 0, output: expect.stringContaining(helloFrom(vendor)) });

it.each([
  ['codex', 'openai'],
  ['claude', 'anthropic'],
])(
  "%s reaches its own vendor by the two lines that dev prints, and by the manual's",
  async (name, vendor) => {
    const setUp = new RegExp(`^export .*\n${name} .*`, 'm');
    for (const source of [printed, codeBlocks(PAGE, 'sh').join('\n')]) {
      expect(await runAtHome(['sh', '-c'], source.match(setUp)[0])).toEqual(greetedBy(vendor));
    }
  },
);

it("gemini reaches a route by the manual's two lines", async () => {
  const [lines] = codeBlocks(PAGE, 'sh')
    .join('\n')
    .match(/^export .*\ngemini .*/m);
  const trusting = `export GEMINI_CLI_TRUST_WORKSPACE=true\n${lines}`;
  expect(await runAtHome(['sh', '-c'], trusting)).toEqual(greetedBy('openai'));
});

it("runs the manual's programs on the SDKs' own model names", async () => {
  const outputs = [];
  for (const program of codeBlocks(PAGE, 'js')) {
    outputs.push((await runAtHome(['node', '--input-type=module', '-e'], program)).output);
  }
  expect(outputs).toEqual([
    helloFrom('openai'),
    `${helloFrom('openai')}\n${helloFrom('anthropic')}`,
  ]);
});
