import { Controller, Get, Param, Query, UseGuards } from '@nestjs/common';
import { GatewayError, unavailable, type JsonObject } from '#core';
import { RECORD_FILTERS, SHELF_NAMES, type FoundRecords, type RequestRecord } from '#telemetry';
import { OpsContext } from '../ops-context.js';
import { AdminGuard } from './admin.guard.js';
import { parseQuery, someOf, wholeNumber } from './input.js';

@Controller('admin/requests')
@UseGuards(AdminGuard)
export class RequestsController {
  constructor(private readonly gateway: OpsContext) {}

  @Get()
  list(@Query() query: JsonObject): Promise<FoundRecords> {
    const {
      limit = '100',
      kind,
      ...only
    } = parseQuery(query, ['limit', 'kind', ...RECORD_FILTERS]);
    return this.gateway.records.find({
      limit: wholeNumber('limit', limit, 1000),
      shelves: kind === undefined ? undefined : someOf('kind', kind, SHELF_NAMES),
      only,
    });
  }

  @Get(':id')
  async one(@Param('id') id: string): Promise<RequestRecord> {
    const {
      requests: [record],
      complete,
    } = await this.gateway.records.findOne(id.trim());
    if (record) return record;
    if (complete) {
      throw new GatewayError(
        'not_found',
        'No record has this id. The request may still be running, or be too old.',
      );
    }
    const message = 'Redis did not answer, and this replica has no such record. Try again shortly.';
    throw unavailable(message);
  }
}
