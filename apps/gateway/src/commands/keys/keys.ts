// `seawall keys`: the admin API from a terminal. Standard output has only what a script would want.
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { text } from 'node:stream/consumers';
import { Command, Option } from 'commander';
import { CommandError } from '../command-error.js';
import { AdminClient } from './admin-client.js';

/** With a body of up to 1 MB. */
const IMPORT_LENGTH = 250_000;

interface CreateOptions {
  readonly tenant?: string;
  readonly tier?: string;
  readonly routes?: string[];
  readonly trusted?: boolean;
  readonly expiresAt?: string;
}

interface ListedKey extends CreateOptions {
  readonly name: string;
  readonly source: string;
  readonly status: string;
  readonly budgets: readonly { usedUsd: number; limitUsd: number; period: string }[];
}

const pathOf = (name: string) => `keys/${encodeURIComponent(name)}`;
const withOneMore = (typed: string, earlier: string[] = []) => [...earlier, typed];
const listOf = (typed: string, earlier: string[] = []) => [
  ...earlier,
  ...typed.split(',').map((item) => item.trim()),
];

export function keysCommand(): Command {
  const keys = new Command('keys')
    .description("manage callers' keys on a running fleet; needs SEAWALL_ADMIN_KEY")
    .addOption(
      new Option('--url <url>', "any replica's ops port")
        .env('SEAWALL_OPS_URL')
        .default('http://127.0.0.1:9464'),
    )
    .configureHelp({ showGlobalOptions: true });
  const client = () => new AdminClient(keys.opts<{ url: string }>().url);

  keys
    .command('create <name>')
    .description('make a key, and print its value this once')
    .option('--tenant <name>', 'its tenant')
    .option('--tier <name>', 'its tier')
    .option('--routes <names>', 'the routes that it may use (default: all)', listOf)
    .option('--trusted', 'it may name end users')
    .option('--expires-at <time>', 'such as 2027-03-01')
    .option('--spend <caps>', 'such as 20/day', withOneMore)
    .option('--requests <rate>', 'such as 50/min')
    .option('--tokens <rate>', 'such as 800k/min')
    .option('--concurrency <count>', 'requests at once')
    .action((name: string, options: CreateOptions) => create(client(), name, options));
  keys
    .command('list')
    .description('list the keys, with their budgets')
    .option('--json', 'print JSON')
    .action(({ json }: { json?: boolean }) => list(client(), json));
  keys
    .command('rotate <name>')
    .description('give a key a new value, and print it')
    .option('--grace <duration>', 'how long the old value still works', '0s')
    .action(async (name: string, options: { grace: string }) => {
      console.log(
        (await client().ask<{ key: string }>('POST', `${pathOf(name)}/rotate`, options)).key,
      );
    });
  keys
    .command('revoke <name>')
    .description('stop a key on every replica')
    .action(async (name: string) => {
      await client().send('DELETE', pathOf(name));
      console.error(`Revoked "${name}".`);
    });
  keys
    .command('export')
    .description('print a backup of the stored keys, as digests, the tenants and the revocations')
    .action(async () => {
      const { body } = await client().send('GET', 'backup');
      if (body) await pipeline(body, process.stdout, { end: false });
    });
  keys
    .command('import [file]')
    .description('add what a backup has, and the fleet lacks (default: standard input)')
    .action((file: string | undefined) => importBackup(client(), file));
  return keys;
}

async function create(
  client: AdminClient,
  name: string,
  { tenant, tier, routes, trusted, expiresAt, ...given }: CreateOptions,
): Promise<void> {
  const limits = Object.keys(given).length > 0 ? given : undefined;
  const body = { name, tenant, tier, routes, trusted, expiresAt, limits };
  console.log((await client.ask<{ key: string }>('POST', 'keys', body)).key);
  console.error('Keep this key now. It cannot be shown again.');
}

async function list(client: AdminClient, asJson = false): Promise<void> {
  const keys: ListedKey[] = [];
  for (let after: string | null = ''; after !== null;) {
    const page: { keys: ListedKey[]; next: string | null } = await client.ask(
      'GET',
      `keys?after=${encodeURIComponent(after)}`,
    );
    keys.push(...page.keys);
    after = page.next;
  }
  console.log(asJson ? JSON.stringify(keys, undefined, 2) : tableOf(keys));
}

function tableOf(keys: readonly ListedKey[]): string {
  const head = ['NAME', 'STATUS', 'SOURCE', 'TENANT', 'EXPIRES', 'BUDGETS'];
  const rows = keys.map(({ name, status, source, tenant = '-', expiresAt = '-', budgets }) => {
    const spent = budgets.map(
      ({ usedUsd, limitUsd, period }) => `$${usedUsd.toFixed(2)} of $${limitUsd}/${period}`,
    );
    return [name, status, source, tenant, expiresAt, spent.join(', ') || '-'];
  });
  const widths = head.map((title, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), title.length),
  );
  const lineOf = (row: string[]) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd();
  return [head, ...rows].map(lineOf).join('\n');
}

async function importBackup(client: AdminClient, file = '-'): Promise<void> {
  const { format, entries } = await readBackup(file);
  const counts = { imported: 0, skipped: 0 };
  for (const part of partsOf(entries)) {
    const { imported, skipped } = await client.ask<typeof counts>('POST', 'backup', {
      format,
      entries: part,
    });
    counts.imported += imported;
    counts.skipped += skipped;
  }
  console.log(
    `Imported ${counts.imported}. Skipped ${counts.skipped} that the fleet has as new, or newer.`,
  );
}

async function readBackup(file: string): Promise<{ format: unknown; entries: unknown[] }> {
  const saved = await text(file === '-' ? process.stdin : createReadStream(file)).catch(() => {
    throw new CommandError(`${file} cannot be read.`);
  });
  try {
    const { format, entries } = JSON.parse(saved) as Record<string, unknown>;
    if (Array.isArray(entries)) return { format, entries };
  } catch {
    // It gets the same advice as any other JSON.
  }
  throw new CommandError('This is not a whole backup from `seawall keys export`, in UTF-8.');
}

function* partsOf(entries: readonly unknown[]): Generator<unknown[]> {
  let [start, length] = [0, 0];
  for (const [index, entry] of entries.entries()) {
    length += JSON.stringify(entry).length;
    if (length < IMPORT_LENGTH) continue;
    yield entries.slice(start, index + 1);
    [start, length] = [index + 1, 0];
  }
  if (start < entries.length) yield entries.slice(start);
}
