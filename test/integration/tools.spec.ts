import { mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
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

const APT_GET = '#!/bin/sh\n: > wrk.deb\n';

/** Unpacks a wrk that prints a file of its libraries' folder. */
const DPKG = `#!${process.execPath}
const fs = require('node:fs');
process.chdir(process.argv.at(-1));
for (const folder of ['usr/bin', 'usr/lib']) fs.mkdirSync(folder, { recursive: true });
fs.writeFileSync('usr/lib/words', 'from its library\\n');
const program = '#!/bin/sh\\nread -r words < "\${LD_LIBRARY_PATH%%:*}/words"; echo "$words"';
fs.writeFileSync('usr/bin/wrk', program, { mode: 0o755 });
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

  it('runs a Debian program after the checkout has been moved', async () => {
    const { tools, ask } = machine({ 'apt-get': APT_GET, dpkg: DPKG });
    await ask('wrk');
    const moved = join(tempDir(), "someone's tools");
    renameSync(tools, moved);

    for (const path of ['bin/wrk', 'debian-wrk/run-wrk']) {
      const run = startProcess(join(moved, path), []);
      await run.exited;
      expect(run.output()).toBe('from its library');
    }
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
