import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { HealthIndicatorService, TerminusModule } from '@nestjs/terminus';
import { PrometheusModule } from '@willsoto/nestjs-prometheus';
import { BreakerIndicator } from '#circuit';
import { AdminController } from './admin.controller.js';
import { ConsoleController } from './console/console.controller.js';
import { PageController } from './console/page.controller.js';
import { Playground } from './console/playground.service.js';
import { Simulation } from './console/simulation.service.js';
import { HealthController } from './health.controller.js';
import { OpsContext } from './ops-context.js';
import { OpsErrorFilter } from './ops-error.filter.js';
import { StateMetrics } from './state-metrics.js';

/** The root of the ops port. */
@Module({
  imports: [TerminusModule.forRoot({ logger: false }), PrometheusModule.register()],
  controllers: [HealthController, AdminController, ConsoleController, PageController],
  providers: [
    StateMetrics,
    Playground,
    Simulation,
    { provide: APP_FILTER, useClass: OpsErrorFilter },
    {
      provide: BreakerIndicator,
      inject: [OpsContext, HealthIndicatorService],
      useFactory: ({ breakers }: OpsContext, indicators: HealthIndicatorService) =>
        new BreakerIndicator(breakers, indicators),
    },
  ],
})
export class OpsModule {
  static of(gateway: OpsContext): DynamicModule {
    return { module: OpsModule, providers: [{ provide: OpsContext, useValue: gateway }] };
  }
}
