import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from '@jest/globals';
import { FAULTS } from '#simulator';
import { startProcess } from '../support/index.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const page = readFileSync(`${root}/docs/simulator.md`, 'utf8');
const example = (language) => new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``).exec(page)[1];
const node = (...args) => startProcess(process.execPath, args, { cwd: root });
const MAIN = 'dist/apps/simulator/src/main.js';

describe('the simulator as a process', () => {
  it("takes the manual's script over HTTP, and exits cleanly on SIGTERM", async () => {
    const simulator = node(MAIN, '--port', '0', '--host', '127.0.0.1');
    const { url } = await simulator.until(() => JSON.parse(simulator.output()));
    await fetch(`${url}/control/providers/a`, {
      method: 'PUT',
      headers: { 'content-type': 'application/json' },
      body: example('json'),
    });
    const body = JSON.stringify({ model: 'm', input: 'hi' });
    const response = await fetch(`${url}/a/openai/v1/responses`, { method: 'POST', body });
    expect(response.status).toBe(429);
    expect(await simulator.stop()).toEqual({ code: 0, signal: null });
  });

  it('names a bad port', async () => {
    const simulator = node(MAIN, '--port', 'eighty');
    expect((await simulator.exited).code).toBe(1);
    expect(simulator.output()).toMatch(/eighty.*0 to 65535/);
  });
});

describe("the simulator's manual", () => {
  it('has an example that prints what its comments say', async () => {
    const run = node('--input-type=module', '--eval', example('js'));
    await run.exited;
    const comments = [...example('js').matchAll(/ \/\/ (.*)/g)].map((match) => match[1]);
    expect(run.output()).toBe(comments.join('\n'));
  });

  it('lists every fault', () => {
    expect(FAULTS.filter((fault) => !page.includes(`| \`${fault}\``))).toEqual([]);
  });
});
