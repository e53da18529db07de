export { ModelQuotas, type Quota } from './model-quotas.service.js';
export { RateLimitInterceptor } from './rate-limit.interceptor.js';
export { RateLimitModule } from './rate-limit.module.js';
export { RetryBudget } from './retry-budget.service.js';
export { SpendGauge, type SpendRatio } from './spend-gauge.service.js';
export { UsageLedger, type UsageReport, type UsageRow } from './usage/usage-ledger.service.js';
