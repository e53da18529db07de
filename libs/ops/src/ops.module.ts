import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { HealthIndicatorService, TerminusModule } from '@nestjs/terminus';
import { PrometheusModule } from '@willsoto/nestjs-prometheus';
import { BreakerIndicator } from '#circuit';
import { AuditController } from './admin/audit.controller.js';
import { BackupController } from './admin/backup.controller.js';
import { BreakersController } from './admin/breakers.controller.js';
import { KeysController } from './admin/keys.controller.js';
import { RequestsController } from './admin/requests.controller.js';
import { TenantsController } from './admin/tenants.controller.js';
import { UsageController } from './admin/usage.controller.js';
import { KeyChanges } from './admin/key-changes.service.js';
import { KeyList } from './admin/key-list.service.js';
import { ConsoleController } from './console/console.controller.js';
import { OverviewReader } from './console/overview.service.js';
import { ReplicaReports } from './console/replica-reports.service.js';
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
  controllers: [
    HealthController,
    AuditController,
    BackupController,
    BreakersController,
    KeysController,
    RequestsController,
    TenantsController,
    UsageController,
    ConsoleController,
    PageController,
  ],
  providers: [
    StateMetrics,
    KeyChanges,
    KeyList,
    OverviewReader,
    ReplicaReports,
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
