import type { HealthIndicatorResult, HealthIndicatorService } from '@nestjs/terminus';
import type { Breakers } from './breakers.js';

/** An open breaker is the gateway doing its job, so it degrades the report and never fails it. */
export class BreakerIndicator {
  constructor(
    private readonly breakers: Breakers,
    private readonly indicators: HealthIndicatorService,
  ) {}

  async check(): Promise<HealthIndicatorResult> {
    const reports = await this.breakers.reports();
    const models = Object.fromEntries(reports.map(({ model, ...report }) => [model, report]));
    const indicator = this.indicators.check('breakers');
    const healthy = reports.every(({ state, resting }) => state === 'closed' && !resting);
    return healthy ? indicator.up({ models }) : indicator.degraded({ models });
  }
}
