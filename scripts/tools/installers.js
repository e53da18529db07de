import { execFile } from 'node:child_process';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';

const run = (command, args, options) =>
  promisify(execFile)(command, args, { maxBuffer: 64 * 1024 * 1024, ...options });

const shellQuote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Where a tool can come from, best first. `install` fills `folder`; `program` gives a path in it. */
export const installers = {
  conda: {
    label: 'conda-forge',
    needs: 'micromamba',
    install: (source, folder) =>
      run('micromamba', ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', source.package]),
    program: (name, _source, folder) => join(folder, 'bin', name),
  },
  debian: { label: 'Debian', needs: 'apt-get', install: unpackDebian, program: writeLauncher },
};

/** Unpacks a package and whichever of its dependencies the system lacks. Needs no root. */
async function unpackDebian(source, folder) {
  // The system's package lists may be empty or stale, and only root may update them.
  const scratch = join(folder, 'apt');
  await mkdir(join(scratch, 'lists', 'partial'), { recursive: true });
  const settings = [`Dir::State::Lists=${scratch}/lists`, `Dir::Cache=${scratch}`];
  const apt = (...args) =>
    run('apt-get', [...settings.flatMap((setting) => ['-o', setting]), ...args], { cwd: scratch });

  await apt('update');
  const plan = await apt('install', '--simulate', '--no-install-recommends', source.package);
  const missing = [...plan.stdout.matchAll(/^Inst (\S+)/gm)].map((match) => match[1]);
  await apt('download', ...new Set([source.package, ...missing]));
  for (const file of await readdir(scratch)) {
    if (file.endsWith('.deb')) await run('dpkg', ['-x', join(scratch, file), folder]);
  }
  await rm(scratch, { recursive: true });
}

/**
 * A script that runs the program, under the same process id, with its unpacked libraries.
 * It finds them from its own place, so that the checkout can be moved or copied.
 */
async function writeLauncher(name, source, folder) {
  const libraries = [];
  for (const base of ['usr/lib', 'lib']) {
    const entries = await readdir(join(folder, base)).catch(() => []);
    const multiarch = entries.filter((entry) => entry.includes('-linux-'));
    // PulseAudio, which Chromium needs, looks for a library of its own by an absolute path.
    const folders = multiarch.flatMap((entry) => [entry, join(entry, 'pulseaudio')]);
    libraries.push(base, ...folders.map((entry) => join(base, entry)));
  }
  // By way of the tools folder, since the script may be run through its link in `bin`.
  const beside = (path) => `"\${0%/*}"/${shellQuote(join('..', basename(folder), path))}`;
  const program = beside(source.path ?? `usr/bin/${name}`);
  const launcher = join(folder, `run-${name}`);
  const command = `LD_LIBRARY_PATH=${libraries.map(beside).join(':')} exec ${program}`;
  await writeFile(launcher, `#!/bin/sh\n${command} "$@"\n`, { mode: 0o755 });
  return launcher;
}
