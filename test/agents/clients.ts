// The real clients, each on its default settings but for its base URL and key.
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { startProcess, tempDir } from '../support/index.js';
import { installAgents } from './packages.js';

if (Object.keys(networkInterfaces()).join() !== 'lo') {
  throw new Error('Run these through `npm run test:agents`, which takes the network away first.');
}

const modules = join(await installAgents(), 'node_modules');

const CODEX = join(modules, '@openai/codex/bin/codex.js');
const CLAUDE = join(modules, `@anthropic-ai/claude-code-linux-${process.arch}/claude`);
const GEMINI = join(modules, '.bin/gemini');

const PROMPT = 'Fix the typo in note.txt.';
const JOB_TIMEOUT_MS = 45_000;

const codex = (...flags) => ({
  vendor: 'openai',
  requests: 3,
  command: (url) => [
    ...['codex', 'exec', '--skip-git-repo-check', '-s', 'workspace-write'],
    ...['-c', `openai_base_url="${url}/v1"`],
    ...['-c', 'analytics.enabled=false', '-c', 'check_for_update_on_startup=false'],
    ...[...flags, PROMPT],
  ],
  env: (_url, key) => ({ CODEX_API_KEY: key }),
});
const SHELL_COMMANDS = ['cat note.txt', 'sed -i s/teh/the/ note.txt'];

/** Each of these programs asks a second question after the job. */
const program = (vendor, file, env) => ({
  vendor,
  requests: 4,
  command: (_url, home) => ['node', join(home, 'programs', file), vendor],
  env,
  calls: () => [
    { name: 'read_file', arguments: { path: 'note.txt' } },
    { name: 'write_file', arguments: { path: 'note.txt', content: 'the cat\n' } },
  ],
});
const openaiEnv = (url, key) => ({
  OPENAI_BASE_URL: `${url}/v1`,
  OPENAI_API_KEY: key,
  OPENAI_AGENTS_DISABLE_TRACING: '1',
});

export const CLIENTS = {
  codex: {
    ...codex(),
    calls: () =>
      SHELL_COMMANDS.map((cmd) => ({
        name: 'exec',
        arguments: { input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))` },
      })),
  },
  'codex on a route name': {
    ...codex('-m', 'default'),
    calls: () => SHELL_COMMANDS.map((cmd) => ({ name: 'exec_command', arguments: { cmd } })),
  },
  'claude code': {
    vendor: 'anthropic',
    requests: 3,
    command: () => ['claude', '-p', PROMPT, '--permission-mode', 'acceptEdits'],
    env: (url, key) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
    }),
    calls: (file_path) => [
      { name: 'Read', arguments: { file_path } },
      { name: 'Edit', arguments: { file_path, old_string: 'teh', new_string: 'the' } },
    ],
  },
  'gemini cli': {
    vendor: 'gemini',
    requests: 3,
    // With no model named, it first asks a small one to choose, which a scripted job cannot answer.
    command: () => [
      'gemini',
      '-p',
      PROMPT,
      '-m',
      'gemini-3.8-flash',
      '--approval-mode',
      'auto_edit',
    ],
    env: (url, key) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: key,
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
    }),
    calls: (file_path) => [
      { name: 'read_file', arguments: { file_path } },
      {
        name: 'replace',
        arguments: { file_path, instruction: 'Fix it.', old_string: 'teh', new_string: 'the' },
      },
    ],
  },
  'agents sdk': program('openai', 'agents-sdk.js', openaiEnv),
  'vercel with openai': program('openai', 'vercel.js', openaiEnv),
  'vercel with anthropic': program('anthropic', 'vercel.js', (url, key) => ({
    ANTHROPIC_BASE_URL: `${url}/v1`,
    ANTHROPIC_API_KEY: key,
  })),
};

export const ANSWER = 'I fixed the typo in the note, which now reads well.';

/** A new home in which the clients are installed, and a way to run a program from it. */
export function prepareHome() {
  const home = tempDir();
  for (const folder of ['.codex', '.gemini', 'bin']) mkdirSync(join(home, folder));
  const security = { auth: { selectedType: 'gemini-api-key' } };
  writeFileSync(join(home, '.gemini/settings.json'), JSON.stringify({ security }));
  cpSync(new URL('programs', import.meta.url), join(home, 'programs'), { recursive: true });
  writeFileSync(join(home, 'package.json'), '{ "type": "module" }');
  const links = {
    node_modules: modules,
    'bin/node': process.execPath,
    'bin/codex': CODEX,
    'bin/claude': CLAUDE,
    'bin/gemini': GEMINI,
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(home, link));
  return {
    home,
    async run([command, ...args], cwd, variables = {}) {
      const env = { HOME: home, PATH: `${home}/bin:/usr/bin:/bin`, ...variables };
      const running = startProcess(command, args, { cwd, env });
      const timer = setTimeout(running.kill, JOB_TIMEOUT_MS);
      const { code } = await running.exited;
      clearTimeout(timer);
      return { code, output: running.output() };
    },
  };
}

/** A project with a typo in it. `model` is what a simulated model must do to fix that. */
export function prepareJob(client) {
  const [{ home, run }, project] = [prepareHome(), tempDir()];
  const note = join(project, 'note.txt');
  writeFileSync(note, 'teh cat\n');

  const [read, edit] = client.calls(note);
  const job = [
    { text: 'First I will read the note to find the typo.', call: read },
    { text: 'The first word is wrong, so I will mend it now.', call: edit },
    { text: ANSWER },
  ];
  return {
    project,
    model: { job, reasoning: 'Let me think about what to do next here.', keepsState: true },
    async run(url, key, { flags = [], variables = {} } = {}) {
      const command = [...client.command(url, home), ...flags];
      const end = await run(command, project, { ...client.env(url, key), ...variables });
      return { ...end, note: readFileSync(note, 'utf8') };
    },
  };
}
