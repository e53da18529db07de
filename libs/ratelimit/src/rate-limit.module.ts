import { Module } from '@nestjs/common';
import { LimitCheck } from '#core';
import { KnownRefusals } from './known-refusals.service.js';
import { Limiter } from './limiter.service.js';
import { ModelQuotas } from './model-quotas.service.js';
import { Profiles } from './profiles.service.js';
import { RateLimitInterceptor } from './rate-limit.interceptor.js';
import { RetryBudget } from './retry-budget.service.js';
import { BudgetWatch } from './spend/budget-watch.service.js';
import { SpendBackfill } from './spend/spend-backfill.service.js';
import { SpendCopy } from './spend/spend-copy.service.js';
import { SpendGauge } from './spend/spend-gauge.service.js';
import { SpendMigration } from './spend/spend-migration.service.js';
import { SpendStore } from './spend/spend.store.js';
import { UncappedSpend } from './spend/uncapped-spend.service.js';
import { Standings } from './standings.service.js';
import { UsageLedger } from './usage/usage-ledger.service.js';
import { UsageStore } from './usage/usage.store.js';
import { WaitingRoom } from './waiting-room.service.js';

const services = [
  RateLimitInterceptor,
  ModelQuotas,
  RetryBudget,
  SpendGauge,
  Standings,
  UsageLedger,
];

@Module({
  providers: [
    ...services,
    BudgetWatch,
    Limiter,
    Profiles,
    SpendBackfill,
    SpendCopy,
    SpendMigration,
    SpendStore,
    UncappedSpend,
    UsageStore,
    WaitingRoom,
    { provide: LimitCheck, useClass: KnownRefusals },
  ],
  exports: [...services, LimitCheck],
})
export class RateLimitModule {}
