import {
  Body,
  Controller,
  Delete,
  Get,
  Header,
  HttpCode,
  Ip,
  Param,
  Patch,
  Post,
  Query,
  UseGuards,
} from '@nestjs/common';
import { readGraceMs, readName } from '#config';
import { invalidRequest, unavailable, type JsonObject } from '#core';
import { OpsContext } from '../ops-context.js';
import { AdminGuard } from './admin.guard.js';
import { objectBody, pageOf } from './input.js';
import { KeyChanges, noSuchKey } from './key-changes.service.js';
import { KeyList } from './key-list.service.js';
import { LastingGuard } from './lasting.guard.js';

@Controller('admin/keys')
@UseGuards(AdminGuard)
export class KeysController {
  constructor(
    private readonly gateway: OpsContext,
    private readonly changes: KeyChanges,
    private readonly list: KeyList,
  ) {}

  @Get()
  async all(@Query() query: JsonObject): Promise<object> {
    const { page, total, next } = pageOf(this.list.names(), query);
    return { keys: await this.list.describe(page), total, next };
  }

  @Get(':name')
  async one(@Param('name') name: string): Promise<object> {
    const [view] = await this.list.describe([name]);
    if (!view) throw noSuchKey();
    return view;
  }

  @Post()
  @UseGuards(LastingGuard)
  @Header('cache-control', 'no-store')
  async create(@Body() body: unknown, @Ip() from: string): Promise<object> {
    const { name: given, ...settings } = objectBody(body);
    const name = readName(given);
    const key = await this.changes.create(name, settings);
    await this.gateway.audit.add({ action: 'key.create', name, from, changes: settings });
    return { key, ...(await this.one(name)) };
  }

  @Patch(':name')
  @UseGuards(LastingGuard)
  async change(
    @Param('name') name: string,
    @Body() body: unknown,
    @Ip() from: string,
  ): Promise<object> {
    const { name: given = name, ...patch } = objectBody(body);
    if (given !== name) {
      throw invalidRequest('A key cannot be renamed, since its spend goes by its name.');
    }
    await this.changes.change(name, patch);
    await this.gateway.audit.add({ action: 'key.change', name, from, changes: patch });
    return this.one(name);
  }

  @Post(':name/rotate')
  @HttpCode(200)
  @UseGuards(LastingGuard)
  @Header('cache-control', 'no-store')
  async rotate(
    @Param('name') name: string,
    @Body() body: unknown,
    @Ip() from: string,
  ): Promise<object> {
    const graceMs = readGraceMs(body ?? {});
    const key = await this.changes.rotate(name, graceMs);
    await this.gateway.audit.add({ action: 'key.rotate', name, from, changes: { graceMs } });
    return { key, ...(await this.one(name)) };
  }

  @Delete(':name')
  @HttpCode(204)
  @UseGuards(LastingGuard)
  async revoke(@Param('name') name: string, @Ip() from: string): Promise<void> {
    const isFleetWide = await this.changes.revoke(name);
    await this.gateway.audit.add({ action: 'key.revoke', name, from });
    if (isFleetWide) return;
    throw unavailable(
      'Redis did not answer, so the key is revoked on this replica only. The others follow once Redis is back; until then, send this to each of them.',
    );
  }
}
