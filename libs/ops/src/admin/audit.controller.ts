import { Controller, Get, Query, UseGuards } from '@nestjs/common';
import type { JsonObject } from '#core';
import { OpsContext } from '../ops-context.js';
import { AdminGuard } from './admin.guard.js';
import { parseQuery, wholeNumber } from './input.js';

@Controller('admin/audit')
@UseGuards(AdminGuard)
export class AuditController {
  constructor(private readonly gateway: OpsContext) {}

  @Get()
  list(@Query() query: JsonObject): Promise<object> {
    const { limit = '100' } = parseQuery(query, ['limit']);
    return this.gateway.audit.read(wholeNumber('limit', limit, 10_000));
  }
}
