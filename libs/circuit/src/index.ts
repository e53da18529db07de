export type { Breaker, BreakerReport } from './breaker.js';
export { BreakerIndicator } from './breaker.indicator.js';
export type { BreakerState, Verdict } from './breaker-store.js';
export { Breakers } from './breakers.js';
export { CircuitInterceptor } from './circuit.interceptor.js';
export { CircuitModule } from './circuit.module.js';
export type { Permit } from './permit.js';
