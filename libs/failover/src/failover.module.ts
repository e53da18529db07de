import { Module } from '@nestjs/common';
import { Breakers, CircuitModule } from '#circuit';
import { Log, Notices } from '#core';
import { Providers, ProvidersModule } from '#providers';
import { ModelQuotas, RateLimitModule, RetryBudget } from '#ratelimit';
import { SYSTEM_CLOCK } from './clock.js';
import { Failover } from './failover.js';

@Module({
  imports: [CircuitModule, ProvidersModule, RateLimitModule],
  providers: [
    {
      provide: Failover,
      inject: [Providers, Breakers, ModelQuotas, RetryBudget, Log, Notices],
      useFactory: (
        providers: Providers,
        breakers: Breakers,
        quotas: ModelQuotas,
        retryBudget: RetryBudget,
        log: Log,
        notices: Notices,
      ) =>
        new Failover({
          providers,
          breakers,
          quotas,
          retryBudget,
          log,
          notices,
          clock: SYSTEM_CLOCK,
        }),
    },
  ],
  exports: [Failover],
})
export class FailoverModule {}
