import { Controller, Get, HttpCode, Param, Post, Query, UseGuards } from '@nestjs/common';
import type { BreakerReport } from '#circuit';
import { invalidRequest } from '#core';
import type { UsageReport } from '#ratelimit';
import { AdminGuard } from './admin.guard.js';
import { OpsContext } from './ops-context.js';

const USUAL_DAYS = 31;
const MOST_DAYS = 400;

@Controller('admin')
@UseGuards(AdminGuard)
export class AdminController {
  constructor(private readonly gateway: OpsContext) {}

  @Get('breakers')
  breakers(): Promise<BreakerReport[]> {
    return this.gateway.breakers.reports();
  }

  @Post('breakers/:model/open')
  @HttpCode(200)
  open(@Param('model') model: string): Promise<BreakerReport> {
    return this.gateway.breakers.force(model, true);
  }

  @Post('breakers/:model/reset')
  @HttpCode(200)
  reset(@Param('model') model: string): Promise<BreakerReport> {
    return this.gateway.breakers.force(model, false);
  }

  @Get('usage')
  usage(@Query('days') asked: unknown): Promise<UsageReport> {
    const days = Number(asked ?? USUAL_DAYS);
    if (Number.isInteger(days) && days >= 1 && days <= MOST_DAYS) {
      return this.gateway.usage.report(days);
    }
    throw invalidRequest(`"days" takes a whole number from 1 to ${MOST_DAYS}.`);
  }
}
