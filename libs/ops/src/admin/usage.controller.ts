import { Controller, Get, Query, Res, UseGuards } from '@nestjs/common';
import { stringify } from 'csv-stringify/sync';
import type { FastifyReply } from 'fastify';
import { inDollars, NANOS_A_DOLLAR, unavailable, type JsonObject } from '#core';
import type { UsageQuery, UsageReport } from '#ratelimit';
import { OpsContext } from '../ops-context.js';
import { AdminGuard } from './admin.guard.js';
import { parseUsageQuery } from './usage-query.js';

const FIGURES = [
  'requests',
  'inputTokens',
  'cachedTokens',
  'cacheWriteTokens',
  'outputTokens',
  'costUsd',
];
/** A spreadsheet may trim a cell, or split it at a semicolon or a tab, and then find a formula. */
const HIDDEN_FORMULA = /(?<=^\s+|[;\t\r\n]\s*)(?=[=+@-])/g;

@Controller('admin/usage')
@UseGuards(AdminGuard)
export class UsageController {
  constructor(private readonly gateway: OpsContext) {}

  @Get()
  async report(
    @Query() given: JsonObject,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<object | string> {
    const { isCsv, ...query } = parseUsageQuery(given);
    const { from, to } = query;
    const report = await this.gateway.usage.report(query);
    if (!isCsv) return { from, to, ...report };
    if (!report.complete) {
      const message =
        'Redis did not answer, and a CSV could not say that it is incomplete. Try again shortly.';
      throw unavailable(message);
    }
    void reply
      .type('text/csv; charset=utf-8')
      .header('content-disposition', `attachment; filename="seawall-usage-${from}-to-${to}.csv"`);
    return csvOf(report, query);
  }
}

function csvOf({ rows }: UsageReport, { groupBy }: UsageQuery): string {
  const lines = rows.map((row) => ({
    ...row,
    costUsd: inDollars(Math.round(row.costUsd * NANOS_A_DOLLAR)),
  }));
  return stringify(lines, {
    header: true,
    columns: [...groupBy, ...FIGURES],
    escape_formulas: true,
    cast: { string: (text) => text.replace(HIDDEN_FORMULA, "'") },
  });
}
