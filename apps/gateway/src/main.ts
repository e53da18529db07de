#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, InvalidArgumentError } from 'commander';
import { CommandError } from './commands/command-error.js';
import { keysCommand } from './commands/keys/keys.js';
import type { ListenOptions } from './commands/listen-options.js';

const { version } = JSON.parse(
  readFileSync(new URL('../../../../package.json', import.meta.url), 'utf8'),
) as {
  version: string;
};

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

function withPorts(command: Command): Command {
  return command
    .option('--port <number>', 'the port of the APIs', parsePort)
    .option(
      '--ops-port <number>',
      'the port of /health, /metrics, /admin and the console',
      parsePort,
    );
}

type Options = ListenOptions & { config: string };

// Each command loads only what it needs, so that `check` is quick and `serve` never loads the simulator.
const program = new Command('seawall')
  .description('A resilience gateway for LLM traffic.')
  .version(version);

withPorts(program.command('dev'))
  .description('run on loopback; with no config and no provider key, against simulated providers')
  .option('--config <file>', 'the YAML config')
  .action(async (options: Partial<Options>) => (await import('./commands/dev.js')).dev(options));

withPorts(program.command('serve'))
  .description('run in production')
  .requiredOption('--config <file>', 'the YAML config')
  .option('--host <address>', 'the address to listen on')
  .action(async (options: Options) => (await import('./commands/serve.js')).serve(options));

program
  .command('check')
  .description('validate a config and exit')
  .requiredOption('--config <file>', 'the YAML config')
  .option('--host <address>', 'the address that `serve` will be given')
  .action(async (options: Options) => (await import('./commands/check.js')).check(options));

program
  .command('doctor')
  .description('ask each model for a few tokens, and say what works and what to mend')
  .requiredOption('--config <file>', 'the YAML config')
  .action(async (options: Options) => {
    await (await import('./commands/doctor/doctor.js')).doctor(options);
    // Idle connections, and a cloud library's timers, would keep it running.
    process.stdout.write('', () => process.exit());
  });

program
  .command('import')
  .description("make a config from another gateway's")
  .command('litellm <file>')
  .description('print a Seawall config, and list on standard error what could not be carried over')
  .action(async (file: string) => {
    program.setOptionValue('config', file);
    await (await import('./commands/import/import-litellm.js')).importLitellm(file);
  });

program.addCommand(keysCommand());

program.hook('preAction', (_, command) => {
  program.setOptionValue('config', command.opts<Partial<Options>>().config);
});

try {
  await program.parseAsync();
} catch (error) {
  const { syscall, message } = error as NodeJS.ErrnoException;
  if (error instanceof CommandError) {
    console.error(message);
  } else if (syscall === 'listen' || syscall === 'getaddrinfo') {
    console.error(`${message}. Choose another address, or another port with --port or --ops-port.`);
  } else if (error instanceof (await import('#config')).ConfigError) {
    const file = program.opts<Partial<Options>>().config ?? 'The config from the environment';
    for (const problem of error.problems) console.error(`${file}: ${problem}`);
  } else {
    console.error(error);
  }
  process.exit(1);
}
