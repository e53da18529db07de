export { ownFault, providerFault, stopped, timedOut, type Failure } from './failure.js';
export { createProviders, Providers } from './providers.js';
export { ProvidersModule } from './providers.module.js';
export type { CallListener, RunningCall } from './call.js';
export type { Starter } from './vendor.js';
export { VENDORS } from './vendor-list.js';
export { accountRefused } from './account-notice.js';
