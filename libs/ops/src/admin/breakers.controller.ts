import { Controller, Get, HttpCode, Ip, Param, Post, UseGuards } from '@nestjs/common';
import type { BreakerReport } from '#circuit';
import { OpsContext } from '../ops-context.js';
import { AdminGuard } from './admin.guard.js';

@Controller('admin/breakers')
@UseGuards(AdminGuard)
export class BreakersController {
  constructor(private readonly gateway: OpsContext) {}

  @Get()
  list(): Promise<BreakerReport[]> {
    return this.gateway.breakers.reports();
  }

  @Post(':model/open')
  @HttpCode(200)
  async open(@Param('model') name: string, @Ip() from: string): Promise<BreakerReport> {
    const report = await this.gateway.breakers.force(name, true);
    await this.gateway.audit.add({ action: 'breaker.open', name, from });
    return report;
  }

  @Post(':model/reset')
  @HttpCode(200)
  async reset(@Param('model') name: string, @Ip() from: string): Promise<BreakerReport> {
    const report = await this.gateway.breakers.force(name, false);
    await this.gateway.audit.add({ action: 'breaker.reset', name, from });
    return report;
  }
}
