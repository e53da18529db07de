import { Readable } from 'node:stream';
import { setImmediate as nextPass } from 'node:timers/promises';
import {
  Body,
  Controller,
  Get,
  Header,
  HttpCode,
  Ip,
  Post,
  StreamableFile,
  UseGuards,
} from '@nestjs/common';
import { z } from 'zod';
import { decodeEntry, versionedEntry, versionOf, type Entry } from '#auth';
import { ConfigError, readKeySettings, readLimits, readName } from '#config';
import { invalidRequest } from '#core';
import { OpsContext } from '../ops-context.js';
import { AdminGuard } from './admin.guard.js';
import { parseBody } from './input.js';
import { LastingGuard } from './lasting.guard.js';

const FORMAT = 'seawall-keys-v1';
const ENTRIES_A_PASS = 500;
/** An entry from further ahead would win over every change until then. */
const CLOCK_TOLERANCE_MS = 86_400_000;

const backup = z.strictObject({ format: z.literal(FORMAT), entries: z.array(versionedEntry) });

/** The stored keys as digests, the tenants and the revocations. */
@Controller('admin/backup')
@UseGuards(AdminGuard)
export class BackupController {
  constructor(private readonly gateway: OpsContext) {}

  /** It needs no Redis, unless this replica has never read it. */
  @Get()
  @Header('cache-control', 'no-store')
  async export(): Promise<StreamableFile> {
    const { registry } = this.gateway;
    if (!registry.isLoaded) await registry.syncOrThrow();
    const texts = [...registry.copy.texts.values()];
    return new StreamableFile(Readable.from(linesOf(texts)), { type: 'application/json' });
  }

  @Post()
  @HttpCode(200)
  @UseGuards(LastingGuard)
  async import(@Body() body: unknown, @Ip() from: string): Promise<object> {
    const { entries } = parseBody(backup, body);
    for (const [index, { version, entry }] of entries.entries()) {
      const problem =
        version > Date.now() + CLOCK_TOLERANCE_MS
          ? 'Its version is a time in the future.'
          : problemOf(entry);
      if (problem) throw invalidRequest(`entries.${index}, "${entry.name}": ${problem}`);
    }
    const imported = await this.gateway.registry.import(entries);
    const changes = { imported, skipped: entries.length - imported };
    await this.gateway.audit.add({ action: 'backup.import', from, changes });
    return changes;
  }
}

/** One entry a line, and in pieces, so that a large backup stalls no request. */
async function* linesOf(texts: readonly string[]): AsyncGenerator<string> {
  yield `{"format":"${FORMAT}","entries":[`;
  let separator = '\n';
  for (const [index, text] of texts.entries()) {
    const entry = decodeEntry(text);
    if (!entry) continue;
    yield separator + JSON.stringify({ version: versionOf(text), entry });
    separator = ',\n';
    if (index % ENTRIES_A_PASS === 0) await nextPass();
  }
  yield '\n]}\n';
}

/** Routes and tiers are not looked up, since a backup must open under a config that has moved on. */
function problemOf(entry: Entry): string | undefined {
  try {
    readName(entry.name);
    if (entry.kind === 'key') readKeySettings(entry.settings);
    if (entry.kind === 'tenant') readLimits(entry.limits ?? {});
    return undefined;
  } catch (error) {
    if (error instanceof ConfigError) return error.problems.join(' ');
    throw error;
  }
}
