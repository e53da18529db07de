import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from '@jest/globals';
import { startProcess, tempDir } from '../support/index.js';

const SCRIPT = fileURLToPath(new URL('../../scripts/tools.js', import.meta.url));

/** Installs a k6 slowly, and notes each time that it is asked to. */
const MICROMAMBA = `#!${process.execPath}
const fs = require('node:fs');
const folder = process.argv[process.argv.indexOf('-p') + 1];
fs.appendFileSync(__dirname + '/installs', 'k6 ');
fs.mkdirSync(folder + '/bin', { recursive: true });
setTimeout(() => fs.writeFileSync(folder + '/bin/k6', '', { mode: 0o755 }), 200);
`;

/** A machine whose PATH holds only these programs. */
function machine(programs) {
  const [path, tools] = [tempDir(), join(tempDir(), 'tools')];
  for (const [name, text] of Object.entries(programs)) {
    writeFileSync(join(path, name), text, { mode: 0o755 });
  }
  const ask = async (name) => {
    const env = { PATH: path, SEAWALL_TOOLS_DIR: tools };
    const run = startProcess(process.execPath, [SCRIPT, name], { env });
    return { ...(await run.exited), output: run.output() };
  };
  return { path, tools, ask };
}

describe('the tools script', () => {
  it('prefers the PATH, under any of the names of a tool', async () => {
    const { path, ask } = machine({ 'valkey-server': '', micromamba: MICROMAMBA });
    expect((await ask('redis-server')).output).toBe(join(path, 'valkey-server'));
  });

  it('installs once when two processes ask, past the lock of one that died', async () => {
    const { path, tools, ask } = machine({ micromamba: MICROMAMBA });
    const dead = startProcess(process.execPath, ['--version']);
    await dead.exited;
    mkdirSync(tools);
    symlinkSync(String(dead.pid), join(tools, 'conda-k6.lock'));

    for (const { output } of await Promise.all([ask('k6'), ask('k6')])) {
      expect(output).toContain(join(tools, 'conda-k6/bin/k6'));
    }
    expect(readFileSync(join(path, 'installs'), 'utf8')).toBe('k6 ');
  });

  it.each([
    [
      'redis-server',
      /^Install redis-server and put it on the PATH [^\n]*micromamba[^\n]*apt-get[^\n]*$/,
    ],
    ['constructor', /^Unknown tool "constructor"\. The tools are: redis-server,[^\n]*$/],
  ])('says in one line why it cannot get %s', async (name, message) => {
    expect(await machine({}).ask(name)).toMatchObject({
      code: 1,
      output: expect.stringMatching(message),
    });
  });
});
